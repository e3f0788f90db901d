package io.github.headgate.internal.refusal;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.internal.json.JsonCodec;
import io.github.headgate.internal.logging.RecentRefusals;
import io.github.headgate.spi.Refusal;
import io.github.headgate.spi.RefusalWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Writes a refusal as an RFC 9457 problem document, through the application's own JSON codec. */
public final class ProblemWriter implements RefusalWriter {

    /** The attribute that says more than a {@link Refusal} can. */
    static final String PROBLEM = ProblemWriter.class.getName() + ".problem";

    private static final String TYPES = "https://iana.org/assignments/http-problem-types#";
    private static final int MAX_CACHED = 1024;

    /** Keeps the place of the id, which alone differs between the refusals of one problem. */
    private static final String NO_ID = "~".repeat(RecentRefusals.ID_LENGTH);

    private record Document(ByteBuffer bytes, int idAt) {}

    /** All that a document depends on, so that a flood of refusals encodes nothing. */
    record Problem(Reason reason, int status, String policy, List<String> violated, String detail, boolean forSdks) {}

    private final Function<Map<String, Object>, byte[]> json;
    private final Map<Problem, Document> documents = new ConcurrentHashMap<>();

    public ProblemWriter(List<HttpMessageWriter<?>> writers) {
        json = JsonCodec.writer(
                writers,
                "Headgate writes refusals as JSON, but the application has no JSON codec. Add Jackson, or declare a RefusalWriter bean.");
        encode(new Problem(
                Reason.OVER_RATE,
                429,
                "warm-up",
                List.of(),
                "",
                true)); // Loads the codec's classes off the event loop.
    }

    @Override
    public Mono<Void> write(ServerWebExchange exchange, Refusal refusal) {
        Problem problem = exchange.getRequiredAttribute(PROBLEM);
        Document document = documents.get(problem);
        if (document == null) {
            if (documents.size() >= MAX_CACHED) {
                documents.clear();
            }
            byte[] encoded = encode(problem);
            document = new Document(
                    ByteBuffer.wrap(encoded), new String(encoded, StandardCharsets.ISO_8859_1).indexOf(NO_ID));
            documents.put(problem, document);
        }
        ByteBuffer body = ByteBuffer.allocate(document.bytes.capacity())
                .put(0, document.bytes, 0, document.bytes.capacity())
                .put(document.idAt, refusal.id().getBytes(StandardCharsets.US_ASCII));
        ServerHttpResponse response = exchange.getResponse();
        response.getHeaders().set(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.getHeaders().setContentLength(body.remaining());
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }

    private byte[] encode(Problem problem) {
        String policy = problem.policy();
        Map<String, Object> document = new LinkedHashMap<>();
        if (problem.reason().isFinal()
                || problem.reason() == Reason.BODY_TOO_SLOW
                || problem.reason() == Reason.BANNED) {
            document.put("type", "about:blank");
            document.put("title", HttpStatus.valueOf(problem.status()).getReasonPhrase());
        } else {
            boolean limited = problem.reason().blamesClient();
            document.put("type", TYPES + (limited ? "quota-exceeded" : "temporary-reduced-capacity"));
            document.put("title", limited ? "Quota exceeded" : "Temporarily reduced capacity");
        }
        document.put("status", problem.status());
        document.put(
                "detail",
                switch (problem.reason()) {
                    case OVER_RATE -> "The request is over the rate limit of policy '" + policy + "'.";
                    case OVER_QUOTA -> "The request is over the quota of policy '" + policy + "'.";
                    case OVER_IN_FLIGHT ->
                        "The client has as many requests in flight as policy '" + policy + "' allows.";
                    case NEVER_FITS ->
                        "The prompt alone is larger than the budget of policy '" + policy
                                + "', so the request can never pass. Shorten it.";
                    case NO_PRICE, UNMETERED, BAD_BODY, BODY_TOO_LARGE, BODY_TOO_SLOW, NO_ROOM_FOR_BODY ->
                        problem.detail();
                    case NO_CONSUMER -> "Policy '" + policy + "' needs a valid API key or login.";
                    case UNKNOWN_CONSUMER -> "Policy '" + policy + "' needs an account, and this login has none.";
                    case BANNED -> "An operator has banned this client. Retry-After says for how long.";
                    case STOPPING -> "The server is stopping, and the request's wait would not end in time.";
                    case DIRECTORY_UNREACHABLE -> "The request's credentials cannot be checked now.";
                    default -> "Policy '" + policy + "' cannot take the request now.";
                });
        document.put("id", NO_ID);
        document.put("policy", policy);
        document.put("violated-policies", problem.violated());
        if (problem.forSdks()) {
            Map<String, Object> error = new LinkedHashMap<>();
            error.put(
                    "type",
                    switch (problem.status()) {
                        case 401 -> "authentication_error";
                        case 403 -> "permission_error";
                        case 429 -> "rate_limit_error";
                        default -> problem.status() < 500 ? "invalid_request_error" : "api_error";
                    });
            error.put("code", problem.reason().label());
            error.put("message", document.get("detail"));
            document.put("error", error);
        }
        return json.apply(document);
    }
}
