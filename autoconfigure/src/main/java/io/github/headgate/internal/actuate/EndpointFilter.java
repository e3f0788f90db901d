package io.github.headgate.internal.actuate;

import io.github.headgate.internal.body.RequestBody;
import io.github.headgate.internal.endpoint.Operations;
import io.github.headgate.internal.endpoint.lookup.DescribedRequest;
import io.github.headgate.internal.endpoint.lookup.Fields;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.endpoint.view.UsageReports;
import io.github.headgate.internal.identity.CsrfTokens;
import io.github.headgate.internal.json.JsonCodec;
import io.github.headgate.internal.usage.UsageCsv;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.security.Principal;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.core.codec.CodecException;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.UriUtils;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Stands between the application's security and the endpoint. The actuator passes over unknown fields, drops the reason of
 * a refusal, logs request bodies at the debug level, lets a read-only endpoint take no POST, and cannot stream. So this
 * filter answers every POST and the CSV itself.
 */
public final class EndpointFilter implements WebFilter, Ordered {

    /** Room for the longest pasted request, were all of it escaped. */
    private static final int LARGEST_BODY = 512 * 1024;

    private static final String NEEDS_JSON =
            "Headgate's endpoint speaks JSON, but the application has no JSON codec. Add Jackson.";
    private static final int BUFFERS_AHEAD = 8;

    private static final byte[] NO_FIELDS = "{}".getBytes(StandardCharsets.UTF_8);

    /**
     * Where the endpoint is, and what it allows.
     *
     * @param path such as {@code /actuator/headgate}
     * @param serves tells the endpoint's port from the other, on which the same path may belong to a route
     */
    public record Setup(
            String path,
            Predicate<ServerWebExchange> serves,
            boolean writable,
            CrossSiteCheck sites,
            Function<ServerWebExchange, InetAddress> clientOf) {}

    private final Setup setup;
    private final PathPattern endpoint;
    private final Operations operations;
    private final Function<Object, byte[]> toJson;
    private final Function<byte[], @Nullable Map<?, ?>> json;

    public EndpointFilter(Setup setup, Operations operations, ServerCodecConfigurer codecs) {
        this.setup = setup;
        this.endpoint = PathPatternParser.defaultInstance.parse(setup.path + "/**");
        this.operations = operations;
        this.toJson = JsonCodec.writer(codecs.getWriters(), NEEDS_JSON);
        this.json = JsonCodec.reader(codecs.getReaders(), NEEDS_JSON);
    }

    String path() {
        return setup.path;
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
        boolean action = below.matches("[^/]+/[^/]+");
        if (action && CorsUtils.isPreFlightRequest(request) && setup.sites.allow(exchange)) {
            return exchange.getResponse().setComplete();
        }
        // What has not the shape of an action may be a route's.
        if (!access && !(action && request.getMethod().equals(HttpMethod.POST))) {
            if (explain) {
                new Fields(request.getQueryParams().toSingleValueMap())
                        .allowOnly(
                                "explain in a URL",
                                DescribedRequest.FIELDS.stream()
                                        .filter(field -> !field.equals("request"))
                                        .toList());
            }
            return below.equals("reports/usage") && request.getMethod().equals(HttpMethod.GET)
                    ? usage(exchange, chain)
                    : chain.filter(exchange);
        }
        if (setup.sites.isFromAnotherSite(request)) {
            throw new ResponseStatusException(
                    HttpStatus.FORBIDDEN,
                    "A page of another site may not do this. If the page is yours, list its origin in "
                            + CrossSiteCheck.ALLOWED_ORIGINS);
        }
        setup.sites.allow(exchange);
        if (access) {
            return accessOf(exchange).flatMap(answer -> write(exchange, HttpStatus.OK, answer));
        }
        if (explain) {
            return fieldsOf(request).publishOn(Schedulers.boundedElastic()).flatMap(fields -> {
                fields.allowOnly("explain", DescribedRequest.FIELDS);
                return write(exchange, HttpStatus.OK, operations.explain(fields));
            });
        }
        if (!setup.writable) {
            throw new ResponseStatusException(
                    HttpStatus.METHOD_NOT_ALLOWED,
                    "The endpoint is read-only. To allow overrides, set management.endpoint.headgate.access: unrestricted");
        }
        if (below.equals("usage/import")) {
            return importUsage(exchange);
        }
        String[] steps = Stream.of(below.split("/", -1))
                .map(step -> UriUtils.decode(step, StandardCharsets.UTF_8))
                .toArray(String[]::new);
        InetAddress from = setup.clientOf.apply(exchange);
        return operatorOf(exchange)
                .zipWith(fieldsOf(request))
                .publishOn(Schedulers.boundedElastic())
                .mapNotNull(asked -> operations.act(asked.getT1(), from, steps[0], steps[1], asked.getT2()))
                .switchIfEmpty(
                        Mono.error(
                                () -> new ResponseStatusException(
                                        HttpStatus.NOT_FOUND,
                                        "There is no such action. Post to overrides/ban, overrides/boost, overrides/credit, usage/import, or a policy's reset, pin or dry-run")))
                .flatMap(answer -> write(exchange, HttpStatus.OK, answer));
    }

    private static Mono<String> operatorOf(ServerWebExchange exchange) {
        return exchange.getPrincipal().map(Principal::getName).defaultIfEmpty("an operator");
    }

    /** A link cannot set the Accept header, so {@code format} goes before it. */
    private Mono<Void> usage(ServerWebExchange exchange, WebFilterChain chain) {
        Fields fields = new Fields(exchange.getRequest().getQueryParams().toSingleValueMap());
        fields.allowOnly("The usage report", UsageReports.FIELDS);
        String format = fields.read(
                "format", "csv or json", text -> text.matches("(?i)csv|json") ? text.toLowerCase(Locale.ROOT) : null);
        boolean csv = format == null
                ? exchange.getRequest().getHeaders().getAccept().stream()
                        .limit(1)
                        .anyMatch(MediaType.valueOf(UsageCsv.TYPE)::equalsTypeAndSubtype)
                : format.equals("csv");
        if (!csv && format == null) {
            return chain.filter(exchange);
        }
        setup.sites.allow(exchange);
        ServerHttpResponse response = exchange.getResponse();
        return Mono.defer(() -> {
                    if (!csv) {
                        return write(
                                exchange, HttpStatus.OK, Objects.requireNonNull(operations.report("usage", fields)));
                    }
                    UsageCsv report = operations.usageAsCsv(fields);
                    response.getHeaders().set(HttpHeaders.CONTENT_TYPE, UsageCsv.TYPE);
                    return response.writeWith(report.bytes().map(response.bufferFactory()::wrap));
                })
                .subscribeOn(Schedulers.boundedElastic());
    }

    private Mono<Void> importUsage(ServerWebExchange exchange) {
        ServerHttpRequest request = exchange.getRequest();
        if (!Objects.requireNonNullElse(request.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE), "")
                .matches("(?i)text/csv\\s*(;.*)?")) {
            throw new ResponseStatusException(
                    HttpStatus.UNSUPPORTED_MEDIA_TYPE, "Send the report's CSV, with Content-Type: text/csv");
        }
        return operatorOf(exchange)
                .flatMap(operator -> Mono.fromCallable(() -> {
                            try (InputStream csv =
                                    DataBufferUtils.subscriberInputStream(request.getBody(), BUFFERS_AHEAD)) {
                                return operations.importUsage(operator, csv);
                            }
                        })
                        .subscribeOn(Schedulers.boundedElastic()))
                .flatMap(answer -> write(exchange, HttpStatus.OK, answer));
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
                .map(RequestBody::drain)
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

    private Mono<Void> writeReason(ServerWebExchange exchange, ResponseStatusException refusal) {
        if (refusal.getStatusCode().equals(HttpStatus.METHOD_NOT_ALLOWED)) {
            exchange.getResponse().getHeaders().set(HttpHeaders.ALLOW, "GET");
        }
        return write(exchange, refusal.getStatusCode(), reasonOf(refusal));
    }

    static Map<String, Object> reasonOf(ResponseStatusException refusal) {
        return Map.of(
                "status",
                refusal.getStatusCode().value(),
                "message",
                Objects.requireNonNullElse(refusal.getReason(), "The request is refused"));
    }

    private Mono<Void> write(ServerWebExchange exchange, HttpStatusCode status, Object document) {
        byte[] body = toJson.apply(document);
        ServerHttpResponse response = exchange.getResponse();
        response.setStatusCode(status);
        response.getHeaders().set(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE);
        response.getHeaders().set(HttpHeaders.CACHE_CONTROL, "no-store");
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }
}
