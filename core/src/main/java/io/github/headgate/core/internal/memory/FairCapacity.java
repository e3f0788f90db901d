package io.github.headgate.core.internal.memory;

import java.util.HashMap;
import java.util.Map;

/**
 * A fixed amount of something, such as bytes or places in a queue, of which no holder can take all. Safe for any thread.
 *
 * <p>A holder may have no more than it leaves free, so one alone gets half, and each gets less as others come. This is
 * the "dynamic threshold" of switches that share a buffer among their ports. The last quarter is for holders that have
 * little, so that a few large ones cannot shut out the ordinary.
 */
public final class FairCapacity {

    private long total;
    private final long little;
    private final Map<Object, Long> held = new HashMap<>();
    private long used;

    /** A holder with no more than {@code little} is refused only when nothing at all is left. */
    public FairCapacity(long total, long little) {
        this.total = total;
        this.little = little;
    }

    public synchronized boolean hasRoom(Object holder, long amount) {
        long own = held.getOrDefault(holder, 0L) + amount;
        long left = total - used - amount;
        return left >= (own <= little ? 0 : Math.max(own, total / 4));
    }

    public synchronized boolean tryTake(Object holder, long amount) {
        boolean fits = hasRoom(holder, amount);
        if (fits) {
            add(holder, amount);
        }
        return fits;
    }

    public synchronized void giveBack(Object holder, long amount) {
        add(holder, -amount);
    }

    public synchronized void giveBackAll(Object holder) {
        add(holder, -held.getOrDefault(holder, 0L));
    }

    private void add(Object holder, long amount) {
        used += amount;
        if (held.merge(holder, amount, Long::sum) == 0) {
            held.remove(holder);
        }
    }

    /** What is held stays, even beyond a smaller total. */
    public synchronized void resize(long fresh) {
        total = fresh;
    }

    public synchronized long used() {
        return used;
    }
}
