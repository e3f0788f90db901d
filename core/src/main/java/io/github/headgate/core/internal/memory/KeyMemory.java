package io.github.headgate.core.internal.memory;

import java.lang.ref.Cleaner;

/** One table's part of the heap that all tables of keys share. Safe for any thread. */
public final class KeyMemory {

    /** Every table has this much without asking, so that one with a few keys always works. */
    private static final long FREE = 2 << 10;

    /** Gateways in one JVM share its heap. */
    private static final FairCapacity OF_THE_HEAP = new FairCapacity(Heap.FOR_KEYS, 256 << 10);

    /** A table that a reload has dropped is in use until its last request ends, which only the collector knows. */
    private static final Cleaner CLEANER = Cleaner.create();

    private final FairCapacity capacity;
    private final Object holder = new Object();
    private volatile long granted = FREE;

    public KeyMemory() {
        this(OF_THE_HEAP);
    }

    KeyMemory(FairCapacity capacity) {
        Object own = holder;
        this.capacity = capacity;
        CLEANER.register(this, () -> capacity.giveBackAll(own));
    }

    /** Whether the table may be this large. */
    public boolean allows(long bytes) {
        return bytes <= granted || growTo(bytes);
    }

    /** With a little to spare, so that few keys have to ask. */
    private synchronized boolean growTo(long bytes) {
        long wanted = bytes + bytes / 32;
        if (bytes > granted && capacity.tryTake(holder, wanted - granted)) {
            granted = wanted;
        }
        return bytes <= granted;
    }

    /** Gives back what a table of this size does not need. */
    public synchronized void shrinkTo(long bytes) {
        long kept = Math.min(granted, Math.max(FREE, bytes));
        capacity.giveBack(holder, granted - kept);
        granted = kept;
    }
}
