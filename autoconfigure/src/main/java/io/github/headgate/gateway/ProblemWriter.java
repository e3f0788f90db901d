package io.github.headgate.gateway;

import io.github.headgate.spi.Refusal;
import io.github.headgate.spi.RefusalWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.core.ResolvableType;
import org.springframework.core.codec.Encoder;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.codec.EncoderHttpMessageWriter;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Writes a refusal as an RFC 9457 problem document, through the application's own JSON codec. */
public final class ProblemWriter implements RefusalWriter {

    /** The names for {@code violated-policies}, which a client must be able to match with the IETF headers. */
    static final String VIOLATED = ProblemWriter.class.getName() + ".violated";

    private static final String TYPES = "https://iana.org/assignments/http-problem-types#";
    private static final ResolvableType MAP =
            ResolvableType.forClassWithGenerics(Map.class, String.class, Object.class);
    private static final int MAX_CACHED = 1024;

    /** All that a document depends on, so that a flood of refusals encodes nothing. */
    private record Problem(Refusal.Kind kind, int status, String policy, List<String> violated) {}

    private final Encoder<Object> json;
    private final Map<Problem, byte[]> documents = new ConcurrentHashMap<>();

    @SuppressWarnings("unchecked") // canWrite has just vouched for the type.
    public ProblemWriter(List<HttpMessageWriter<?>> writers) {
        json = writers.stream()
                .filter(writer ->
                        writer instanceof EncoderHttpMessageWriter && writer.canWrite(MAP, MediaType.APPLICATION_JSON))
                .map(writer -> ((EncoderHttpMessageWriter<Object>) writer).getEncoder())
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException(
                                "Headgate writes refusals as JSON, but the application has no JSON codec. Add Jackson, or declare a RefusalWriter bean."));
        encode(new Problem(
                Refusal.Kind.LIMITED, 429, "warm-up", List.of())); // Loads the codec's classes off the event loop.
    }

    @Override
    public Mono<Void> write(ServerWebExchange exchange, Refusal refusal) {
        Problem problem = new Problem(
                refusal.kind(),
                refusal.status(),
                refusal.policy(),
                exchange.getAttributeOrDefault(VIOLATED, refusal.violatedPolicies()));
        byte[] document = documents.get(problem);
        if (document == null) {
            if (documents.size() >= MAX_CACHED) {
                documents.clear();
            }
            document = encode(problem);
            documents.put(problem, document);
        }
        ServerHttpResponse response = exchange.getResponse();
        response.getHeaders().set(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.getHeaders().setContentLength(document.length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(document)));
    }

    private byte[] encode(Problem problem) {
        boolean limited = problem.kind() == Refusal.Kind.LIMITED;
        String policy = problem.policy();
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("type", TYPES + (limited ? "quota-exceeded" : "temporary-reduced-capacity"));
        document.put("title", limited ? "Quota exceeded" : "Temporarily reduced capacity");
        document.put("status", problem.status());
        document.put(
                "detail",
                limited
                        ? "The request is over the rate limit of policy '" + policy + "'."
                        : "Policy '" + policy + "' cannot take the request now.");
        document.put("policy", policy);
        document.put("violated-policies", problem.violated());
        DataBuffer buffer = json.encodeValue(
                document, DefaultDataBufferFactory.sharedInstance, MAP, MediaType.APPLICATION_JSON, null);
        byte[] bytes = new byte[buffer.readableByteCount()];
        buffer.read(bytes);
        return bytes;
    }
}
