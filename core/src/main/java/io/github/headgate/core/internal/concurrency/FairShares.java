package io.github.headgate.core.internal.concurrency;

import java.util.HashMap;
import java.util.Map;

/** Counts the permits of each key. A key with none is forgotten, so the limit bounds the memory. */
final class FairShares {

    static final class Holder {
        private final long key;
        private int permits;

        private Holder(long key) {
            this.key = key;
        }
    }

    private final Map<Long, Holder> holders = new HashMap<>();
    private long permits;
    private long squares;

    /**
     * Whether the key holds at least three quarters of what the owner of an average permit holds. Unlike the mean over
     * keys, that measure stays near the heaviest keys however many light ones there are.
     */
    boolean isHeavy(long key) {
        Holder holder = holders.get(key);
        return holder != null && 4 * permits * holder.permits >= 3 * squares;
    }

    Holder take(long key) {
        Holder holder = holders.computeIfAbsent(key, Holder::new);
        squares += 2L * holder.permits + 1;
        holder.permits++;
        permits++;
        return holder;
    }

    void giveBack(Holder holder) {
        permits--;
        holder.permits--;
        squares -= 2L * holder.permits + 1;
        if (holder.permits == 0) {
            holders.remove(holder.key);
        }
    }

    int keys() {
        return holders.size();
    }
}
