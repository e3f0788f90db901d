package io.github.headgate.internal.actuate;

import io.github.headgate.internal.endpoint.Operations;
import io.github.headgate.internal.endpoint.lookup.DescribedRequest;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.endpoint.view.UsageReports;
import io.github.headgate.internal.identity.CsrfTokens;
import io.github.headgate.internal.json.JsonCodec;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.security.Principal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.core.codec.CodecException;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.reactive.result.view.ViewResolver;
import org.springframework.web.server.MethodNotAllowedException;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Stands between the application's security and the endpoint. The actuator passes over unknown fields, drops the reason of
 * a refusal, logs request bodies at the debug level, and lets a read-only endpoint take no POST. So this filter reads each
 * body itself, answers {@code POST reports/explain}, and writes the reasons.
 */
public final class EndpointFilter implements WebFilter, Ordered {

    /** Room for the longest pasted request, were all of it escaped. */
    private static final int LARGEST_BODY = 512 * 1024;

    private static final int BUFFERS_AHEAD = 8;

    private static final byte[] NO_FIELDS = "{}".getBytes(StandardCharsets.UTF_8);

    /**
     * Where the endpoint is, and what it allows.
     *
     * @param path such as {@code /actuator/headgate}
     * @param serves tells the endpoint's port from the other, on which the same path may belong to a route
     */
    public record Setup(String path, Predicate<ServerWebExchange> serves, boolean writable, CrossSiteCheck sites) {}

    private final Setup setup;
    private final PathPattern endpoint;
    private final Operations operations;
    private final List<HttpMessageWriter<?>> writers;
    private final Function<byte[], @Nullable Map<?, ?>> json;

    public EndpointFilter(Setup setup, Operations operations, ServerCodecConfigurer codecs) {
        this.setup = setup;
        this.endpoint = PathPatternParser.defaultInstance.parse(setup.path + "/**");
        this.operations = operations;
        this.writers = codecs.getWriters();
        this.json = JsonCodec.reader(
                codecs.getReaders(),
                "Headgate's endpoint speaks JSON, but the application has no JSON codec. Add Jackson.");
    }

    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        PathContainer path = exchange.getRequest().getPath().pathWithinApplication();
        if (!endpoint.matches(path) || !setup.serves.test(exchange)) {
            return chain.filter(exchange);
        }
        return Mono.defer(() -> handle(
                        exchange, chain, endpoint.extractPathWithinPattern(path).value()))
                .onErrorResume(
                        ResponseStatusException.class,
                        refusal -> exchange.getResponse().isCommitted()
                                ? Mono.error(refusal)
                                : writeReason(exchange, refusal));
    }

    private Mono<Void> handle(ServerWebExchange exchange, WebFilterChain chain, String below) {
        ServerHttpRequest request = exchange.getRequest();
        boolean access = below.equals("reports/access") && request.getMethod().equals(HttpMethod.GET);
        boolean explain = below.equals("reports/explain");
        // What has not the shape of an action may be a route's.
        if (!access && !(request.getMethod().equals(HttpMethod.POST) && below.matches("[^/]+/[^/]+"))) {
            if (explain) {
                new Fields(request.getQueryParams().toSingleValueMap())
                        .allowOnly(
                                "explain in a URL",
                                DescribedRequest.FIELDS.stream()
                                        .filter(field -> !field.equals("request"))
                                        .toList());
            }
            return chain.filter(below.equals("reports/usage") ? inFormatAskedFor(exchange) : exchange);
        }
        if (setup.sites.isFromAnotherSite(request)) {
            throw new ResponseStatusException(
                    HttpStatus.FORBIDDEN,
                    "A page of another site may not do this. If the page is yours, list its origin in "
                            + CrossSiteCheck.ALLOWED_ORIGINS);
        }
        if (access) {
            return accessOf(exchange).flatMap(answer -> write(exchange, ServerResponse.ok(), answer));
        }
        if (explain) {
            return fieldsOf(request).publishOn(Schedulers.boundedElastic()).flatMap(fields -> {
                fields.allowOnly("explain", DescribedRequest.FIELDS);
                return write(exchange, ServerResponse.ok(), operations.explain(fields));
            });
        }
        if (!setup.writable) {
            throw new MethodNotAllowedException(HttpMethod.POST, List.of(HttpMethod.GET));
        }
        if (below.equals("usage/import")) {
            return importUsage(exchange);
        }
        return fieldsOf(request)
                .flatMap(fields -> chain.filter(withNoFields(exchange))
                        .contextWrite(context -> context.put(Fields.class, fields)));
    }

    /** The actuator chooses by the Accept header, which a link cannot set. */
    private static ServerWebExchange inFormatAskedFor(ServerWebExchange exchange) {
        Fields fields = new Fields(exchange.getRequest().getQueryParams().toSingleValueMap());
        fields.allowOnly("The usage report", UsageReports.FIELDS);
        String type = fields.read("format", "csv or json", text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "csv" -> "text/csv";
            case "json" -> MediaType.APPLICATION_JSON_VALUE;
            default -> null;
        });
        return type == null
                ? exchange
                : exchange.mutate()
                        .request(request -> request.header(HttpHeaders.ACCEPT, type))
                        .build();
    }

    private Mono<Void> importUsage(ServerWebExchange exchange) {
        ServerHttpRequest request = exchange.getRequest();
        if (!Objects.requireNonNullElse(request.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE), "")
                .matches("(?i)text/csv\\s*(;.*)?")) {
            throw new ResponseStatusException(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE, "Send the report's CSV, with Content-Type: text/csv");
        }
        return exchange.getPrincipal()
                .map(Principal::getName)
                .defaultIfEmpty("an operator")
                .flatMap(operator -> Mono.fromCallable(() -> {
                            try (InputStream csv =
                                    DataBufferUtils.subscriberInputStream(request.getBody(), BUFFERS_AHEAD)) {
                                return operations.importUsage(operator, csv);
                            }
                        })
                        .subscribeOn(Schedulers.boundedElastic()))
                .flatMap(answer -> write(exchange, ServerResponse.ok(), answer));
    }

    /** What the page must know to send a POST. Asking for the token may start a session, so no other request does. */
    private Mono<Map<String, Object>> accessOf(ServerWebExchange exchange) {
        return CsrfTokens.in(exchange.getAttributes())
                .map(token -> Map.of(token.getKey(), token.getValue()))
                .defaultIfEmpty(Map.of())
                .map(headers -> Map.of("writable", setup.writable, "headers", headers));
    }

    /** Those of the query and of the JSON body together, as the actuator would take them. */
    private Mono<Fields> fieldsOf(ServerHttpRequest request) {
        String type = Objects.requireNonNullElse(request.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE), "");
        if (!type.matches("(?i)application/([\\w.-]+\\+)?json\\s*(;.*)?")) {
            throw new ResponseStatusException(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE, "Send JSON, with Content-Type: application/json");
        }
        return DataBufferUtils.join(request.getBody(), LARGEST_BODY)
                .onErrorMap(
                        DataBufferLimitException.class,
                        large -> new BadRequestException("Keep the body to " + LARGEST_BODY + " bytes"))
                .map(EndpointFilter::drain)
                .filter(bytes -> bytes.length > 0)
                .defaultIfEmpty(NO_FIELDS)
                .publishOn(Schedulers.boundedElastic())
                .map(bytes -> {
                    Map<String, Object> all =
                            new HashMap<>(request.getQueryParams().toSingleValueMap());
                    Objects.requireNonNullElse(json.apply(bytes), Map.of())
                            .forEach((name, value) -> all.put(String.valueOf(name), value));
                    return new Fields(all);
                })
                // The codec's message would quote the body.
                .onErrorMap(
                        CodecException.class,
                        malformed -> new BadRequestException(
                                "The body must be one JSON object, such as {\"duration\": \"10m\"}"));
    }

    private static byte[] drain(DataBuffer buffer) {
        byte[] bytes = new byte[buffer.readableByteCount()];
        buffer.read(bytes);
        DataBufferUtils.release(buffer);
        return bytes;
    }

    private static ServerWebExchange withNoFields(ServerWebExchange exchange) {
        return exchange.mutate()
                .request(new ServerHttpRequestDecorator(exchange.getRequest()) {
                    @Override
                    public Flux<DataBuffer> getBody() {
                        return Flux.just(DefaultDataBufferFactory.sharedInstance.wrap(NO_FIELDS));
                    }
                })
                .build();
    }

    private Mono<Void> writeReason(ServerWebExchange exchange, ResponseStatusException refusal) {
        ServerResponse.BodyBuilder answer = ServerResponse.status(refusal.getStatusCode());
        String reason = Objects.requireNonNullElse(refusal.getReason(), "The request is refused");
        if (refusal instanceof MethodNotAllowedException) {
            answer.allow(HttpMethod.GET);
            reason = setup.writable
                    ? reason
                    : "The endpoint is read-only. To allow overrides, set management.endpoint.headgate.access: unrestricted";
        }
        return write(exchange, answer, Map.of("status", refusal.getStatusCode().value(), "message", reason));
    }

    private Mono<Void> write(ServerWebExchange exchange, ServerResponse.BodyBuilder answer, Object body) {
        return answer.contentType(MediaType.APPLICATION_JSON)
                .header(HttpHeaders.CACHE_CONTROL, "no-store")
                .bodyValue(body)
                .flatMap(response -> response.writeTo(exchange, new Writers(writers, List.of())));
    }

    private record Writers(List<HttpMessageWriter<?>> messageWriters, List<ViewResolver> viewResolvers)
            implements ServerResponse.Context {}
}
