package io.github.headgate.internal.body;

import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Flux;

/**
 * A request's body, kept on the heap from when admission reads it until the upstream has it. Safe for any thread.
 */
final class KeptBody {

    /** About what a chunk takes beyond its bytes, so that many tiny ones count for what they cost. */
    static final int BYTES_A_CHUNK = 32;

    private final BodyMemory.Lease memory;
    private final long largest;

    private final List<byte[]> chunks = new ArrayList<>();
    private long length;
    private int readers;
    private boolean unwanted;
    private volatile boolean whole;

    KeptBody(BodyMemory.Lease memory, long largest) {
        this.memory = memory;
        this.largest = largest;
    }

    /** Frees it once nobody is still sending it. */
    void release() {
        endUse(0, true);
    }

    boolean isWhole() {
        return whole;
    }

    synchronized void add(byte[] chunk) {
        length += chunk.length;
        if (length > largest) {
            throw BodyRefusedException.tooLarge(largest);
        }
        memory.add((long) chunk.length + BYTES_A_CHUNK);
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
            memory.close();
            chunks.clear();
        }
    }
}
