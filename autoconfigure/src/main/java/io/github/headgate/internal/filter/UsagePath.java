package io.github.headgate.internal.filter;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.generation.CallerStanding;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.settings.UsageOptions;
import java.util.Map;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebHandler;
import reactor.core.publisher.Mono;

/** Answers {@code usage.path}, where callers read their own standing. Rate limits apply to it, and quotas do not. */
public record UsagePath(Gatekeeper gatekeeper) implements WebHandler {

    /** A request that a route has forwarded here is decided already, as that route's. */
    public static boolean isAskedFor(ServerWebExchange exchange, String usagePath) {
        ServerHttpRequest request = exchange.getRequest();
        return UsageOptions.isAt(
                        usagePath, request.getPath().pathWithinApplication().value())
                && (request.getMethod().equals(HttpMethod.GET)
                        || request.getMethod().equals(HttpMethod.HEAD)
                        || CorsUtils.isPreFlightRequest(request))
                && !ExchangeState.of(exchange).isClaimed();
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange) {
        if (CorsUtils.isPreFlightRequest(exchange.getRequest())) {
            return gatekeeper.refusals.applyCors(exchange);
        }
        return gatekeeper
                .refusalOfUnrouted(exchange, RequestView.Purpose.READ_USAGE)
                .map(ticket -> gatekeeper.refuse(exchange, ticket))
                .defaultIfEmpty(gatekeeper.refusals.applyCors(exchange).then(Mono.defer(() -> answer(exchange))))
                .flatMap(Function.identity());
    }

    private Mono<Void> answer(ServerWebExchange exchange) {
        ServerHttpResponse response = exchange.getResponse();
        Ticket ticket = ExchangeState.of(exchange).ticket();
        if (response.isCommitted() || HttpStatus.FORBIDDEN.equals(response.getStatusCode())) {
            return Mono.empty(); // A CORS rule has refused the origin.
        }
        if (ticket == null || !(ticket.request() instanceof HttpRequestView request) || request.isLookupFailed()) {
            // The standing of an anonymous caller would look like a lost plan.
            return unavailable(response);
        }
        return CallerStanding.of(request, gatekeeper.generations)
                .map(standing -> write(response, standing))
                .onErrorResume(failure -> {
                    if (!(failure instanceof IllegalArgumentException)) {
                        return Mono.just(unavailable(response));
                    }
                    response.setStatusCode(HttpStatus.BAD_REQUEST);
                    return Mono.just(write(response, Map.of("message", String.valueOf(failure.getMessage()))));
                })
                .flatMap(Function.identity());
    }

    private static Mono<Void> unavailable(ServerHttpResponse response) {
        response.setStatusCode(HttpStatus.SERVICE_UNAVAILABLE);
        response.getHeaders().set(HttpHeaders.RETRY_AFTER, "1");
        return response.setComplete();
    }

    private Mono<Void> write(ServerHttpResponse response, Map<String, Object> standing) {
        byte[] body = gatekeeper.generations.planServices().toJson(standing);
        response.getHeaders().set(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE);
        response.getHeaders().set(HttpHeaders.CACHE_CONTROL, "no-store");
        response.getHeaders().setContentLength(body.length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }
}
