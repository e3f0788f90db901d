package io.github.headgate.internal.body;

import org.reactivestreams.Subscription;
import org.springframework.core.io.buffer.DataBuffer;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Reads a body while there is memory for it, until its real reader takes over. Safe for any thread. */
final class ReadAhead extends BaseSubscriber<DataBuffer> {

    private final BodyMemory memory;
    private final Sinks.Many<byte[]> chunks = Sinks.many().unicast().onBackpressureBuffer();

    /** This object's monitor guards these. */
    private long taken;

    private int unsent;
    private boolean asking = true;
    private boolean handedOver;

    ReadAhead(BodyMemory memory) {
        this.memory = memory;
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
            long bytes = (long) chunk.length + KeptBody.BYTES_A_CHUNK;
            more = !handedOver && taken + bytes <= memory.largestBody() && memory.tryTake(bytes, taken, false);
            taken += more ? bytes : 0;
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
        memory.giveBack(taken);
        taken = 0;
    }
}
