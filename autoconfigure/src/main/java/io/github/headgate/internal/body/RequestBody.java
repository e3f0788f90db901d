package io.github.headgate.internal.body;

import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.internal.pipeline.Ticket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** What admission learns from one request's body. */
public final class RequestBody {

    /** A client that stalls must not keep its share of the memory. The largest body then needs about 5 Mbit/s. */
    private static final Duration LONGEST_UPLOAD = Duration.ofMinutes(2);

    private static final int LARGEST_ON_THE_LOOP = 64 << 10;

    private final ServerWebExchange exchange;
    private final RequestView.BodyNeeds needs;
    private final SelectedFields fields;
    private final BodyMemory memory;
    private Prompt prompt = Prompt.NONE;

    public RequestBody(ServerWebExchange exchange, RequestView.BodyNeeds needs) {
        this(exchange, needs, BodyMemory.OF_THE_HEAP);
    }

    RequestBody(ServerWebExchange exchange, RequestView.BodyNeeds needs, BodyMemory memory) {
        this.exchange = exchange;
        this.needs = needs;
        this.fields = new SelectedFields(needs.fields());
        this.memory = memory;
    }

    public @Nullable String field(String path) {
        return fields.valueOf(path);
    }

    public Prompt prompt() {
        return prompt;
    }

    /** Empty if the body is fine. */
    public Mono<RequestView.BodyProblem> read(boolean routed, boolean hasBody) {
        return Mono.defer(() -> readAs(
                        BodyScan.formatOf(BodyScan.typeOf(exchange.getRequest().getHeaders())), routed, hasBody))
                .doOnCancel(() -> KeptBody.release(exchange))
                .then(Mono.<RequestView.BodyProblem>empty())
                .onErrorResume(BodyRefusedException.class, refused -> Mono.just(refused.problem()));
    }

    private Mono<Void> readAs(BodyScan.Format format, boolean routed, boolean hasBody) {
        boolean isForm = format == BodyScan.Format.FORM || format == BodyScan.Format.MULTIPART;
        String query = exchange.getRequest().getURI().getRawQuery();
        if (query != null && format != BodyScan.Format.JSON) {
            // Servlets and Rails give a form's fields and the query's as one set of parameters.
            FormBody parameters = new FormBody(fields, StandardCharsets.UTF_8);
            byte[] text = query.getBytes(StandardCharsets.UTF_8);
            parameters.feed(text, 0, text.length);
            parameters.finish();
        }
        prompt = hasBody ? Prompt.UNKNOWN : Prompt.NONE;
        if (!hasBody || (format == BodyScan.Format.MULTIPART && fields.paths().isEmpty())) {
            return Mono.empty(); // An upload is not read for a prompt.
        }
        return isForm && !routed ? readLocalForm() : readAndKeep();
    }

    /** Local handlers and Spring Security take a form from the exchange, which reads it once for all. */
    private Mono<Void> readLocalForm() {
        Flux<Void> parts = exchange.getMultipartData()
                .flatMapIterable(
                        all -> all.values().stream().flatMap(List::stream).toList())
                .concatMap(part -> readPart(part.name(), part.content()));
        return exchange.getFormData()
                .doOnNext(form -> form.forEach((name, values) -> {
                    String path = fields.pathOfFormName(name);
                    values.stream()
                            .filter(value -> path != null && value != null)
                            .forEach(value -> fields.put(Objects.requireNonNull(path), value));
                }))
                .thenMany(parts)
                .then()
                .onErrorMap(RequestBody::asMalformedForm);
    }

    private static Throwable asMalformedForm(Throwable failure) {
        return failure instanceof BodyRefusedException
                ? failure
                : BodyRefusedException.bad("is not a well-formed form, or is too large a one");
    }

    private Mono<Void> readPart(String name, Flux<DataBuffer> content) {
        String path = fields.pathOfFormName(name);
        return path == null
                ? Mono.empty()
                : DataBufferUtils.join(content, SelectedFields.LONGEST_VALUE)
                        .map(buffer -> new String(drain(buffer), StandardCharsets.UTF_8))
                        .defaultIfEmpty("")
                        .doOnNext(value -> fields.put(path, value))
                        .then();
    }

    private Mono<Void> readAndKeep() {
        KeptBody earlier = KeptBody.of(exchange);
        long length = exchange.getRequest().getHeaders().getContentLength();
        if (length > memory.largestBody()) {
            throw BodyRefusedException.tooLarge(memory.largestBody());
        }
        KeptBody kept = earlier != null ? earlier : KeptBody.begin(exchange, memory, needs.live());
        if (!needs.live() && earlier == null) {
            // A dry run may not fail halfway, so it reads only a body that it has room for, and looks at it afterwards.
            return length > 0 && kept.tryReserve(length)
                    ? keep(kept, incoming(), () -> 0).then(scan(scan -> again(kept)))
                    : Mono.empty();
        }
        return scan(scan -> earlier != null ? again(earlier) : keep(kept, incoming(), scan::memory))
                .timeout(
                        LONGEST_UPLOAD,
                        Mono.error(() -> new BodyRefusedException(
                                Ticket.State.BODY_TOO_SLOW,
                                "took more than " + LONGEST_UPLOAD.toSeconds() + " seconds to arrive")));
    }

    /** A large body would keep an event loop for too long if it came all at once. */
    private static Flux<byte[]> again(KeptBody kept) {
        return kept.length() > LARGEST_ON_THE_LOOP
                ? kept.chunks().subscribeOn(Schedulers.boundedElastic())
                : kept.chunks();
    }

    private Flux<byte[]> incoming() {
        // The ReadBody predicate has consumed the request's own body, and left this in its place.
        ServerHttpRequest request = exchange.getAttributeOrDefault(
                ServerWebExchangeUtils.CACHED_SERVER_HTTP_REQUEST_DECORATOR_ATTR, exchange.getRequest());
        return request.getBody().map(RequestBody::drain).onErrorMap(failure -> BodyRefusedException.bad("broke off"));
    }

    private static Flux<byte[]> keep(KeptBody kept, Flux<byte[]> chunks, LongSupplier besides) {
        return chunks.doOnNext(chunk -> kept.add(chunk, besides.getAsLong())).doOnComplete(kept::markWhole);
    }

    private Mono<Void> scan(Function<BodyScan, Flux<byte[]>> source) {
        return Mono.using(
                () -> new BodyScan(exchange.getRequest().getHeaders(), fields, memory.largestBody()),
                scan -> source.apply(scan).doOnNext(scan::feed).then(Mono.fromRunnable(() -> prompt = scan.finish())),
                BodyScan::close);
    }

    private static byte[] drain(DataBuffer buffer) {
        byte[] bytes = new byte[buffer.readableByteCount()];
        buffer.read(bytes);
        DataBufferUtils.release(buffer);
        return bytes;
    }
}
