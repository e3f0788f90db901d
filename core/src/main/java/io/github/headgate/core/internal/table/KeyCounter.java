package io.github.headgate.core.internal.table;

import io.github.headgate.core.internal.memory.KeyMemory;
import io.github.headgate.core.internal.policy.PolicySet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** The counts that all segments of one table share. Touched only when a key comes or goes. */
public final class KeyCounter {

    private final AtomicInteger keys = new AtomicInteger();
    private final LongAdder evictedCells = new LongAdder();
    private final LongAdder untracked = new LongAdder();
    private final KeyMemory memory = new KeyMemory();
    private volatile int maxKeys;
    private volatile int keysPerSegment;

    /** Whether it is for an overflow table, in which any key makes way for a new one. */
    final boolean evictsAnyKey;

    KeyCounter(int maxKeys, boolean evictsAnyKey) {
        this.maxKeys = maxKeys;
        this.evictsAnyKey = evictsAnyKey;
    }

    void limitTo(int most, int segments) {
        keysPerSegment = most / segments;
        maxKeys = most;
    }

    /** Whether one more key fits. Whoever raises {@code max-keys} has chosen the heap for it. */
    boolean hasRoom(int cells) {
        int most = maxKeys;
        int wanted = keys.get() + 1;
        return wanted <= most
                && (most > PolicySet.DEFAULT_MAX_KEYS || memory.allows(OpenAddressedMap.bytesFor(wanted, cells)));
    }

    void freeUnusedMemory(int cells) {
        memory.shrinkTo(OpenAddressedMap.bytesFor(keys.get() + 1, cells));
    }

    /** Requests that race for the last room may each add a key, so the cap can be passed by one for each thread. */
    void added() {
        keys.incrementAndGet();
    }

    void removed(int count) {
        keys.addAndGet(-count);
    }

    /**
     * Only after a reload lowered the cap. A segment keeps its share, or its newcomers would find no key to replace.
     */
    boolean mustShrink(int segmentSize) {
        return keys.get() > maxKeys && segmentSize > keysPerSegment;
    }

    void evicted(int cells) {
        evictedCells.add(cells);
    }

    /** Counts a request that its address had to answer for, because there was no room for its key. */
    public void countUntracked() {
        untracked.increment();
    }

    int keys() {
        return keys.get();
    }

    public long evictions() {
        return evictedCells.sum();
    }

    public long untracked() {
        return untracked.sum();
    }
}
