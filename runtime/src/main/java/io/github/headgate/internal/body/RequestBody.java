package io.github.headgate.internal.body;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.charge.Prompt;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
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
    private final String client;
    private final SelectedFields fields;
    private final BodyMemory memory;
    private Prompt prompt = Prompt.NONE;
    private volatile boolean read;

    /** The body takes from the {@code client}'s share of the memory. */
    public RequestBody(ServerWebExchange exchange, RequestView.BodyNeeds needs, String client) {
        this(exchange, needs, client, BodyMemory.OF_THE_HEAP);
    }

    RequestBody(ServerWebExchange exchange, RequestView.BodyNeeds needs, String client, BodyMemory memory) {
        this.exchange = exchange;
        this.needs = needs;
        this.client = client;
        this.fields = new SelectedFields(needs.fields());
        this.memory = memory;
    }

    public @Nullable String field(String path) {
        return fields.valueOf(path);
    }

    public boolean hasRead(String field) {
        return read && needs.fields().contains(field);
    }

    public Prompt prompt() {
        return prompt;
    }

    /** Empty if the body is fine. It fails if a dry run has had to give up. */
    public Mono<RequestView.BodyProblem> read(boolean routed, boolean hasBody) {
        return Mono.defer(() -> readAs(BodyType.of(exchange.getRequest().getHeaders()), routed, hasBody))
                .doOnCancel(() -> IncomingBody.release(exchange))
                .doOnSuccess(whole -> read = true)
                .then(Mono.<RequestView.BodyProblem>empty())
                .onErrorResume(BodyRefusedException.class, refused -> outcomeOf(refused.problem()));
    }

    /** That a dry run has found no room says nothing of what a live policy would have found. */
    private Mono<RequestView.BodyProblem> outcomeOf(RequestView.BodyProblem problem) {
        return needs.live() || problem.reason() != Reason.NO_ROOM_FOR_BODY
                ? Mono.just(problem)
                : Mono.error(new CancellationException());
    }

    private Mono<Void> readAs(BodyType type, boolean routed, boolean hasBody) {
        readQuery();
        prompt = hasBody ? Prompt.UNKNOWN : Prompt.NONE;
        boolean isLocalForm = type.isForm() && !routed;
        if (!hasBody || (fields.paths().isEmpty() && (isLocalForm || type.format() == BodyType.Format.MULTIPART))) {
            return Mono.empty(); // These are not read for a prompt.
        }
        if (exchange.getRequest().getHeaders().getContentLength() > memory.largestBody()) {
            throw BodyRefusedException.tooLarge(memory.largestBody());
        }
        IncomingBody body = IncomingBody.of(exchange);
        return isLocalForm ? readLocalForm(body, type) : readStream(body, type);
    }

    /** Servlets and Rails give the query's parameters as a form's, whatever the body is. */
    private void readQuery() {
        String query = exchange.getRequest().getURI().getRawQuery();
        if (query != null && !fields.paths().isEmpty()) {
            byte[] text = query.getBytes(StandardCharsets.UTF_8);
            for (FormScanner parameters : FormBody.readings(fields, StandardCharsets.UTF_8)) {
                parameters.feed(text, 0, text.length);
                parameters.finish();
            }
        }
    }

    private BodyMemory.Lease lease() {
        return memory.lease(client, needs.live());
    }

    private Mono<Void> readLocalForm(IncomingBody body, BodyType type) {
        BodyMemory.Lease lease = lease();
        Mono<Void> read = inTime(Mono.defer(() -> new LocalForm(exchange, fields, lease).read(type)));
        if (needs.live()) {
            body.released().doOnTerminate(lease::close).subscribe();
            return read;
        }
        // Asking for the form first would take the body from a handler that reads it as bytes.
        return body.released().then(read).doFinally(signal -> lease.close());
    }

    private Mono<Void> readStream(IncomingBody body, BodyType type) {
        KeptBody earlier = body.kept();
        if (earlier != null) {
            // It comes all at once.
            return scan(type, type.isCompressed() || earlier.length() > LARGEST_ON_THE_LOOP, lease -> earlier.chunks());
        }
        // A small compressed chunk may expand to megabytes, and a form of tiny fields is slow to read.
        long length = exchange.getRequest().getHeaders().getContentLength();
        boolean offTheLoop =
                type.isCompressed() || (type.mayBeUrlEncoded() && (length < 0 || length > LARGEST_ON_THE_LOOP));
        return inTime(scan(type, offTheLoop, lease -> needs.live() ? keep(body) : watch(body, offTheLoop, lease)));
    }

    private static Mono<Void> inTime(Mono<Void> upload) {
        return upload.timeout(
                LONGEST_UPLOAD,
                Mono.error(() -> new BodyRefusedException(
                        Reason.BODY_TOO_SLOW, "took more than " + LONGEST_UPLOAD.toSeconds() + " seconds to arrive")));
    }

    private Flux<byte[]> keep(IncomingBody body) {
        KeptBody kept = body.keep(lease(), memory.largestBody());
        return body.unread(exchange)
                .map(RequestBody::drain)
                // A client that has left is not refused. The server cancels its request.
                .onErrorResume(failure -> DisconnectedClientHelper.isClientDisconnectedException(failure)
                        ? Mono.never()
                        : Mono.error(BodyRefusedException.bad("broke off")))
                .doOnNext(kept::add)
                .doOnComplete(kept::markWhole);
    }

    /** A dry run must not slow the upload, so the chunks that it scans on another thread may queue up. */
    private static Flux<byte[]> watch(IncomingBody body, boolean offTheLoop, BodyMemory.Lease lease) {
        return offTheLoop
                ? body.watch()
                        .doOnNext(chunk -> lease.add((long) chunk.length + KeptBody.BYTES_A_CHUNK))
                        .onBackpressureBuffer()
                : body.watch();
    }

    private Mono<Void> scan(BodyType type, boolean offTheLoop, Function<BodyMemory.Lease, Flux<byte[]>> source) {
        BodyMemory.Lease lease = lease();
        Executor scanner = offTheLoop ? new ClientTurns(client) : Runnable::run;
        return Mono.using(
                () -> new BodyScan(type, fields, memory.largestBody(), lease),
                scan -> source.apply(lease)
                        .transform(
                                chunks -> offTheLoop ? chunks.publishOn(Schedulers.fromExecutor(scanner), 1) : chunks)
                        .doOnNext(scan::feed)
                        .then(Mono.fromRunnable(() -> prompt = scan.finish())),
                scan -> scanner.execute(scan::close));
    }

    /** Its bytes. The buffer is released. */
    public static byte[] drain(DataBuffer buffer) {
        byte[] bytes = new byte[buffer.readableByteCount()];
        buffer.read(bytes);
        DataBufferUtils.release(buffer);
        return bytes;
    }
}
