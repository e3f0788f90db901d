package io.github.headgate.internal.refusal;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.internal.response.ResponseRules;
import io.github.headgate.spi.Refusal;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Answers a gRPC caller in its own terms: a response of headers alone, with HTTP status 200. */
final class GrpcRefusalWriter {

    private static final String GRPC = "application/grpc";
    private static final String RESOURCE_EXHAUSTED = "8";
    private static final String PERMISSION_DENIED = "7";
    private static final String UNAVAILABLE = "14";
    private static final String UNAUTHENTICATED = "16";

    private GrpcRefusalWriter() {}

    static boolean isWantedBy(ServerHttpRequest request) {
        return contentTypeStartsWith(request, GRPC);
    }

    static Mono<Void> write(ServerWebExchange exchange, Refusal refusal, Reason reason) {
        ServerHttpResponse response = exchange.getResponse();

        response.setStatusCode(HttpStatus.OK);
        HttpHeaders headers = response.getHeaders();
        headers.set(HttpHeaders.CONTENT_TYPE, contentTypeFor(exchange.getRequest()));
        if (reason == Reason.NO_CONSUMER) {
            headers.set("grpc-status", UNAUTHENTICATED);
            headers.set("grpc-message", "No valid API key or login for policy " + refusal.policy());
        } else if (reason == Reason.UNKNOWN_CONSUMER) {
            headers.set("grpc-status", PERMISSION_DENIED);
            headers.set("grpc-message", "This login has no account for policy " + refusal.policy());
        } else if (reason == Reason.BANNED) {
            headers.set("grpc-status", PERMISSION_DENIED);
            headers.set("grpc-message", "An operator has banned this client");
        } else {
            String over = switch (reason) {
                case OVER_QUOTA -> "Over the quota of policy ";
                case OVER_RATE -> "Over the rate limit of policy ";
                default -> "Over a limit of policy ";
            };
            headers.set("grpc-status", reason.blamesClient() ? RESOURCE_EXHAUSTED : UNAVAILABLE);
            headers.set("grpc-message", (reason.blamesClient() ? over : "Shed by policy ") + refusal.policy());
            headers.set(
                    "grpc-retry-pushback-ms", Long.toString(refusal.retryAfter().toMillis()));
        }
        ResponseRules.expose(headers, "grpc-status, grpc-message, grpc-retry-pushback-ms");
        return response.setComplete();
    }

    private static String contentTypeFor(ServerHttpRequest request) {
        return Stream.of(GRPC + "-web-text", GRPC + "-web")
                .filter(type -> contentTypeStartsWith(request, type))
                .findFirst()
                .orElse(GRPC);
    }

    private static boolean contentTypeStartsWith(ServerHttpRequest request, String prefix) {
        String type = request.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE);
        return type != null && type.regionMatches(true, 0, prefix, 0, prefix.length());
    }
}
