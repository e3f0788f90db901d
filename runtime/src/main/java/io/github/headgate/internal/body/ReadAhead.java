package io.github.headgate.internal.body;

import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.springframework.core.io.buffer.DataBuffer;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Reads a body while there is memory for it, until its real reader takes over. Safe for any thread. */
final class ReadAhead extends BaseSubscriber<DataBuffer> {

    /** The largest chunk that a server delivers by default, which is a frame of HTTP/2. */
    private static final int LARGEST_CHUNK = 16 << 10;

    /** About what this object and its queue take. */
    private static final int OWN_BYTES = 2 << 10;

    private final BodyMemory.Lease memory;
    private final Sinks.Many<byte[]> chunks = Sinks.many().unicast().onBackpressureBuffer();

    /** This object's monitor guards these. */
    private int unsent;

    private boolean asking = true;
    private boolean handedOver;

    private ReadAhead(BodyMemory.Lease memory) {
        this.memory = memory;
    }

    /**
     * Null if there is no room. The chunk that finds none must be kept all the same, so its room is taken first.
     *
     * @param length of the body; negative if it is not known
     */
    static @Nullable ReadAhead within(BodyMemory.Lease memory, long length) {
        long lastChunk = length < 0 ? LARGEST_CHUNK : Math.min(length, LARGEST_CHUNK);
        return memory.tryAdd(OWN_BYTES + lastChunk) ? new ReadAhead(memory) : null;
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(DataBuffer buffer) {
        byte[] chunk = RequestBody.drain(buffer);
        boolean more;
        synchronized (this) {
            more = !handedOver && memory.tryAdd((long) chunk.length + KeptBody.BYTES_A_CHUNK);
            asking = more;
            unsent++;
        }
        chunks.tryEmitNext(chunk);
        if (more) {
            request(1);
        }
    }

    @Override
    protected void hookOnComplete() {
        chunks.tryEmitComplete();
    }

    @Override
    protected void hookOnError(Throwable failure) {
        chunks.tryEmitError(failure);
    }

    /** What has been read, and then the rest at the reader's own pace. */
    Flux<byte[]> whole() {
        synchronized (this) {
            handedOver = true;
        }
        return chunks.asFlux()
                .doOnNext(chunk -> onSent())
                .doFinally(signal -> discard())
                .hide();
    }

    private void onSent() {
        boolean ask;
        synchronized (this) {
            ask = --unsent == 0 && !asking;
            asking |= ask;
        }
        if (ask) {
            giveBack();
            request(1);
        }
    }

    void discard() {
        dispose();
        giveBack();
    }

    private synchronized void giveBack() {
        handedOver = true;
        memory.close();
    }
}
