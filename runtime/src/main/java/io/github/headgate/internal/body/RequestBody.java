package io.github.headgate.internal.body;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.charge.Prompt;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.DisconnectedClientHelper;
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
                .doOnCancel(() -> IncomingBody.release(exchange))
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
        if (!isForm || routed) {
            return readStream();
        }
        // Asking for the form first would take the body from a handler that reads it as bytes.
        return needs.live()
                ? readLocalForm()
                : IncomingBody.of(exchange).released().then(readLocalForm());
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

    private Mono<Void> readStream() {
        if (exchange.getRequest().getHeaders().getContentLength() > memory.largestBody()) {
            throw BodyRefusedException.tooLarge(memory.largestBody());
        }
        IncomingBody body = IncomingBody.of(exchange);
        KeptBody earlier = body.kept();
        if (earlier != null) {
            return scan(scan -> again(earlier));
        }
        return scan(scan -> needs.live() ? keep(body, scan) : watch(body, scan))
                .timeout(
                        LONGEST_UPLOAD,
                        Mono.error(() -> new BodyRefusedException(
                                Reason.BODY_TOO_SLOW,
                                "took more than " + LONGEST_UPLOAD.toSeconds() + " seconds to arrive")));
    }

    /** A large body would keep an event loop for too long if it came all at once. */
    private static Flux<byte[]> again(KeptBody kept) {
        return kept.length() > LARGEST_ON_THE_LOOP
                ? kept.chunks().subscribeOn(Schedulers.boundedElastic())
                : kept.chunks();
    }

    private Flux<byte[]> keep(IncomingBody body, BodyScan scan) {
        KeptBody kept = body.keep(memory);
        return body.unread(exchange)
                .map(RequestBody::drain)
                // A client that has left is not refused. The server cancels its request.
                .onErrorResume(failure -> DisconnectedClientHelper.isClientDisconnectedException(failure)
                        ? Mono.never()
                        : Mono.error(BodyRefusedException.bad("broke off")))
                .doOnNext(chunk -> kept.add(chunk, scan.memory()))
                .doOnComplete(kept::markWhole);
    }

    /** A dry run keeps nothing, and gives up if there is no room for its scan. */
    private Flux<byte[]> watch(IncomingBody body, BodyScan scan) {
        AtomicLong taken = new AtomicLong();
        return body.watch()
                .doOnNext(chunk -> {
                    long more = Math.max(0, scan.memory() - taken.get());
                    if (more > 0 && !memory.tryTake(more, taken.get(), false)) {
                        throw new CancellationException();
                    }
                    taken.addAndGet(more);
                })
                .doFinally(signal -> memory.giveBack(taken.getAndSet(0)));
    }

    private Mono<Void> scan(Function<BodyScan, Flux<byte[]>> source) {
        return Mono.using(
                () -> new BodyScan(exchange.getRequest().getHeaders(), fields, memory.largestBody()),
                scan -> source.apply(scan).doOnNext(scan::feed).then(Mono.fromRunnable(() -> prompt = scan.finish())),
                BodyScan::close);
    }

    static byte[] drain(DataBuffer buffer) {
        byte[] bytes = new byte[buffer.readableByteCount()];
        buffer.read(bytes);
        DataBufferUtils.release(buffer);
        return bytes;
    }
}
