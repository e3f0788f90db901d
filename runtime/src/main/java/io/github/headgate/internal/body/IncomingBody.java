package io.github.headgate.internal.body;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * What Headgate does with a request's body on its way to the upstream: keep it, read ahead of the upstream, or watch it
 * go by. It is an attribute of the exchange, so that a request that is forwarded or tried again finds it. Safe for any
 * thread.
 */
public final class IncomingBody {

    private static final String ATTRIBUTE = IncomingBody.class.getName();

    private final AtomicReference<@Nullable ReadAhead> ahead = new AtomicReference<>();

    /** The dry runs that wait for the body to be read. */
    private final Queue<FluxSink<byte[]>> watchers = new ConcurrentLinkedQueue<>();

    private final Sinks.Empty<Void> released = Sinks.empty();
    private volatile @Nullable KeptBody kept;
    private volatile boolean touched;

    private IncomingBody() {}

    static IncomingBody of(ServerWebExchange exchange) {
        return (IncomingBody) exchange.getAttributes().computeIfAbsent(ATTRIBUTE, absent -> new IncomingBody());
    }

    public static boolean isInUse(ServerWebExchange exchange) {
        return exchange.getAttributes().containsKey(ATTRIBUTE);
    }

    /** An exchange whose request gives its whole body, whatever Headgate has read of it by then. */
    public static ServerWebExchange replaying(ServerWebExchange exchange) {
        return exchange.mutate()
                .request(new ServerHttpRequestDecorator(exchange.getRequest()) {
                    @Override
                    public Flux<DataBuffer> getBody() {
                        return Flux.defer(() -> exchange.getAttributes().get(ATTRIBUTE) instanceof IncomingBody body
                                ? body.replay(exchange)
                                : super.getBody());
                    }
                })
                .build();
    }

    private Flux<DataBuffer> replay(ServerWebExchange exchange) {
        KeptBody whole = kept();
        return whole == null
                ? unread(exchange)
                : whole.chunks().map(exchange.getResponse().bufferFactory()::wrap);
    }

    /**
     * For a request that waits. A server that has stopped reading cannot see the client hang up, since that comes after
     * the body.
     */
    public static void readAhead(ServerWebExchange exchange, String client) {
        IncomingBody body = of(exchange);
        long length = exchange.getRequest().getHeaders().getContentLength();
        ReadAhead reader = body.touched ? null : ReadAhead.within(BodyMemory.OF_THE_HEAP.lease(client, false), length);
        if (reader != null) {
            body.unread(exchange).subscribe(reader);
            body.ahead.set(reader);
        }
    }

    /** For a body that the gateway has cached. It can be read again, and goes to the upstream by another way. */
    public static void showToWatchers(ServerWebExchange exchange) {
        if (exchange.getAttributes().get(ATTRIBUTE) instanceof IncomingBody body && !body.watchers.isEmpty()) {
            body.unread(exchange).onErrorComplete().subscribe(buffer -> DataBufferUtils.release(buffer));
        }
    }

    /** Frees the exchange's body, if it has one, once nobody is still sending it. */
    public static void release(ServerWebExchange exchange) {
        if (exchange.getAttributes().remove(ATTRIBUTE) instanceof IncomingBody body) {
            Optional.ofNullable(body.kept).ifPresent(KeptBody::release);
            Optional.ofNullable(body.ahead.getAndSet(null)).ifPresent(ReadAhead::discard);
            body.released.tryEmitEmpty();
        }
    }

    Mono<Void> released() {
        return released.asMono();
    }

    /** Null unless it has been read to its end. */
    @Nullable
    KeptBody kept() {
        KeptBody body = kept;
        return body != null && body.isWhole() ? body : null;
    }

    KeptBody keep(BodyMemory.Lease memory, long largest) {
        KeptBody body = new KeptBody(memory, largest);
        Optional.ofNullable(kept).ifPresent(KeptBody::release);
        kept = body;
        return body;
    }

    /** The body from its start, for the one reader that it can have. */
    Flux<DataBuffer> unread(ServerWebExchange exchange) {
        touched = true;
        ReadAhead reader = ahead.getAndSet(null);
        Flux<DataBuffer> body = reader == null
                ? exchange.getRequest().getBody()
                : reader.whole().map(exchange.getResponse().bufferFactory()::wrap);
        for (FluxSink<byte[]> watcher = watchers.poll(); watcher != null; watcher = watchers.poll()) {
            body = copiedTo(watcher, body, exchange.getRequest().getHeaders().getContentLength());
        }
        return body;
    }

    /** Copies of the chunks as someone else reads them. It fails if the body does not go by whole. */
    Flux<byte[]> watch() {
        return Flux.create(watcher -> {
            watcher.onDispose(released().subscribe(null, null, () -> watcher.error(new CancellationException())));
            watchers.add(watcher);
        });
    }

    /** The watcher is done at the last byte, since the upstream may answer that before the end is signalled. */
    private static Flux<DataBuffer> copiedTo(FluxSink<byte[]> watcher, Flux<DataBuffer> body, long length) {
        AtomicLong bytesLeft = new AtomicLong(length);
        return body.doOnNext(buffer -> {
                    if (!watcher.isCancelled()) {
                        byte[] copy = new byte[buffer.readableByteCount()];
                        buffer.toByteBuffer(ByteBuffer.wrap(copy));
                        watcher.next(copy);
                        if (bytesLeft.addAndGet(-copy.length) == 0) {
                            watcher.complete();
                        }
                    }
                })
                .doOnComplete(watcher::complete);
    }
}
