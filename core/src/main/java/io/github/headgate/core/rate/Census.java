package io.github.headgate.core.rate;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** The counts that all segments of one table share. Touched only when a key comes or goes. */
final class Census {

    private final AtomicInteger keys = new AtomicInteger();
    private final LongAdder evictedCells = new LongAdder();
    private final LongAdder untracked = new LongAdder();
    private volatile int maxKeys;

    Census(int maxKeys) {
        this.maxKeys = maxKeys;
    }

    void limitTo(int most) {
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

    /** Only after a reload lowered the cap. */
    boolean isOverCap() {
        return keys.get() > maxKeys;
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

    long evictions() {
        return evictedCells.sum();
    }

    long untracked() {
        return untracked.sum();
    }
}
