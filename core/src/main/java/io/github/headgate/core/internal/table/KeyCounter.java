package io.github.headgate.core.internal.table;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** The counts that all segments of one table share. Touched only when a key comes or goes. */
public final class KeyCounter {

    private final AtomicInteger keys = new AtomicInteger();
    private final LongAdder evictedCells = new LongAdder();
    private final LongAdder untracked = new LongAdder();
    private volatile int maxKeys;
    private volatile int keysPerSegment;

    KeyCounter(int maxKeys) {
        this.maxKeys = maxKeys;
    }

    void limitTo(int most, int segments) {
        keysPerSegment = most / segments;
        maxKeys = most;
    }

    /** Counts one more key, unless the table is at its cap. */
    boolean tryAdd() {
        for (int held = keys.get(); held < maxKeys; held = keys.get()) {
            if (keys.compareAndSet(held, held + 1)) {
                return true;
            }
        }
        return false;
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

    void servedUntracked() {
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
