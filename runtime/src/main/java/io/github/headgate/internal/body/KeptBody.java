package io.github.headgate.internal.body;

import io.github.headgate.core.internal.admission.Reason;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Flux;

/**
 * A request's body, kept on the heap from when admission reads it until the upstream has it. Safe for any thread.
 */
final class KeptBody {

    /** About what a chunk takes beyond its bytes, so that many tiny ones count for what they cost. */
    static final int BYTES_A_CHUNK = 32;

    private final BodyMemory memory;

    private final List<byte[]> chunks = new ArrayList<>();
    private long length;
    private long needed;
    private long taken;
    private int readers;
    private boolean unwanted;
    private volatile boolean whole;

    KeptBody(BodyMemory memory) {
        this.memory = memory;
    }

    /** Frees it once nobody is still sending it. */
    void release() {
        endUse(0, true);
    }

    boolean isWhole() {
        return whole;
    }

    private boolean tryReserve(long bytes) {
        boolean granted = !unwanted && memory.tryTake(bytes, taken, true);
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
        if (needed + besides > taken && !tryReserve(needed + besides - taken)) {
            throw new BodyRefusedException(
                    Reason.NO_ROOM_FOR_BODY, "cannot be read now, because too many others are being read");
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
