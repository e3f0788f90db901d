package io.github.headgate.internal.body;

import io.github.headgate.core.internal.pipeline.Ticket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;

/**
 * A request's body, kept on the heap from when admission reads it until the upstream has it. It is an attribute of the exchange, so
 * that a request that is forwarded or tried again finds it. Safe for any thread.
 */
public final class KeptBody {

    private static final String ATTRIBUTE = KeptBody.class.getName();

    /** About what a chunk takes beyond its bytes, so that many tiny ones count for what they cost. */
    private static final int BYTES_A_CHUNK = 32;

    private final BodyMemory memory;
    private final boolean live;
    private final List<byte[]> chunks = new ArrayList<>();
    private long length;
    private long needed;
    private long taken;
    private int readers;
    private boolean unwanted;
    private volatile boolean whole;

    private KeptBody(BodyMemory memory, boolean live) {
        this.memory = memory;
        this.live = live;
    }

    static KeptBody begin(ServerWebExchange exchange, BodyMemory memory, boolean live) {
        KeptBody body = new KeptBody(memory, live);
        exchange.getAttributes().put(ATTRIBUTE, body);
        return body;
    }

    /** Null unless it has been read to its end. */
    static @Nullable KeptBody of(ServerWebExchange exchange) {
        return exchange.getAttributes().get(ATTRIBUTE) instanceof KeptBody body && body.whole ? body : null;
    }

    /** An exchange whose request gives the kept body in place of its own, as soon as there is one. */
    public static ServerWebExchange replaying(ServerWebExchange exchange) {
        return exchange.mutate()
                .request(new ServerHttpRequestDecorator(exchange.getRequest()) {
                    @Override
                    public Flux<DataBuffer> getBody() {
                        return Flux.defer(() -> {
                            KeptBody kept = of(exchange);
                            return kept == null
                                    ? super.getBody()
                                    : kept.chunks().map(exchange.getResponse().bufferFactory()::wrap);
                        });
                    }
                })
                .build();
    }

    /** Frees the exchange's body, if it has one, once nobody is still sending it. */
    public static void release(ServerWebExchange exchange) {
        if (exchange.getAttributes().remove(ATTRIBUTE) instanceof KeptBody body) {
            body.endUse(0, true);
        }
    }

    /** Takes the memory for a body of this length now. */
    synchronized boolean tryReserve(long bytes) {
        boolean granted = !unwanted && memory.tryTake(bytes, taken, live);
        taken += granted ? bytes : 0;
        return granted;
    }

    /** {@code besides} is what the scan needs at present. */
    synchronized void add(byte[] chunk, long besides) {
        length += chunk.length;
        needed += chunk.length + BYTES_A_CHUNK;
        if (length > memory.largestBody()) {
            throw BodyRefusedException.tooLarge(memory.largestBody());
        }
        if (live && needed + besides > taken && !tryReserve(needed + besides - taken)) {
            throw new BodyRefusedException(
                    Ticket.State.NO_ROOM_FOR_BODY, "cannot be read now, because too many others are being read");
        }
        chunks.add(chunk);
    }

    synchronized long length() {
        return length;
    }

    void markWhole() {
        whole = true;
    }

    /** An upstream may answer before it has read all, so the memory counts until the last reader is done. */
    Flux<byte[]> chunks() {
        return Flux.using(this::beginUse, Flux::fromIterable, copy -> endUse(1, false));
    }

    private synchronized List<byte[]> beginUse() {
        readers++;
        return List.copyOf(chunks);
    }

    private synchronized void endUse(int done, boolean forGood) {
        readers -= done;
        unwanted |= forGood;
        if (unwanted && readers == 0) {
            memory.giveBack(taken);
            taken = 0;
            chunks.clear();
        }
    }
}
