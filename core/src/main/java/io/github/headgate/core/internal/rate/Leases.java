package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets a busy key of a large budget pay for several requests in one round trip.
 *
 * <p>A lease is spent in the store before it is used, so it cannot raise the total admitted. It holds twice what the
 * key sent in a tenth of a second, up to 1,000 requests and to 1% of the smallest burst. A key has one of a few slots,
 * which a newcomer takes over unless a lease is running there.
 */
final class Leases {

    /** Only the busiest keys gain from a lease, so a few slots are enough and bound the memory. */
    private static final int SLOTS = 256;

    /** A smaller lease saves too few round trips to pay for its refund. */
    private static final int SMALLEST = 8;

    /** These two bound what one instance can keep from the others: so many requests, and one part in so many of the burst. */
    private static final int LARGEST = 1000;

    private static final int SHARE_OF_BURST = 100;

    private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(100);

    /** Requests that are paid for. Guarded by the monitor of {@link Leases}. */
    static final class Lease {
        private final List<Double> spentBefore;
        private final double factor;
        private final long grantedAt;
        private final int size;
        private int used;
        private boolean ended;

        private Lease(List<Double> spentBefore, double factor, long grantedAt, int size) {
            this.spentBefore = spentBefore;
            this.factor = factor;
            this.grantedAt = grantedAt;
            this.size = size;
        }
    }

    /** What a request is to do. */
    sealed interface Advice {}

    /** It is paid for; {@code spent} is how the key would stand had nothing been leased. */
    record Covered(Lease lease, List<Double> spent) implements Advice {}

    /** It must ask the store, for a lease of this many further requests if that is above zero. */
    record Ask(int size) implements Advice {
        static final Ask ALONE = new Ask(0);
    }

    private static final class Slot {
        long key;
        long periodStart;
        int seen;
        int seenBefore;
        boolean asking;

        @Nullable
        Lease lease;
    }

    private final RateRule rule;
    private final long life;
    private final long largest;
    private final Map<Integer, Slot> slots = new HashMap<>();

    Leases(RateRule rule, Duration life) {
        long burst = rule.windows().stream().mapToLong(Window::burst).min().orElseThrow();
        this.rule = rule;
        this.life = life.toNanos();
        this.largest = life.isZero() ? 0 : Math.min(LARGEST, burst / SHARE_OF_BURST / rule.cost());
    }

    /** An {@link Ask} above zero must be followed by {@link #answered}. */
    Advice advise(long key, double factor, long nanos) {
        return largest < SMALLEST ? Ask.ALONE : adviseLarge(key, factor, nanos);
    }

    private synchronized Advice adviseLarge(long key, double factor, long nanos) {
        Slot slot = slotOf(key);
        Lease lease = slot.lease;
        boolean running = lease != null && !lease.ended && lease.used < lease.size && nanos - lease.grantedAt < life;
        if (slot.key != key && (running || slot.asking)) {
            return Ask.ALONE;
        }
        if (slot.key != key) {
            // Otherwise a request that is put back later would revive the old lease, for the wrong key.
            slot.lease = null;
        }
        count(slot, key, nanos);
        if (lease != null && running) {
            return factor >= lease.factor ? new Covered(lease, use(lease, nanos)) : Ask.ALONE;
        }
        int size = (int) Math.min(2.0 * Math.max(slot.seen, slot.seenBefore), largest * Math.min(1, factor));
        if (slot.asking || size < SMALLEST) {
            return Ask.ALONE;
        }
        slot.asking = true;
        return new Ask(size);
    }

    private static void count(Slot slot, long key, long nanos) {
        long age = nanos - slot.periodStart;
        if (slot.key != key || age >= PERIOD) {
            slot.seenBefore = slot.key == key && age < 2 * PERIOD ? slot.seen : 0;
            slot.key = key;
            slot.seen = 0;
            slot.periodStart = nanos;
        }
        slot.seen++;
    }

    private List<Double> use(Lease lease, long nanos) {
        lease.used++;
        List<Double> spent = new ArrayList<>(rule.windows().size());
        for (Window window : rule.windows()) {
            double refilled = (double) (nanos - lease.grantedAt)
                    * window.requests()
                    / window.per().toNanos();
            spent.add(Math.max(0, lease.spentBefore.get(spent.size()) + price(lease, lease.used) - refilled));
        }
        return spent;
    }

    static Lease grant(List<Double> spentBefore, double factor, long nanos, int size) {
        return new Lease(spentBefore, factor, nanos, size);
    }

    /** Ends the wait for a lease, with the one granted if any. */
    synchronized void answered(long key, @Nullable Lease lease) {
        Slot slot = slotOf(key);
        slot.asking = false;
        slot.lease = lease;
    }

    /** Returns a refused request to its lease. If the lease has ended, gives the amount to refund to the store. */
    synchronized double putBack(Lease lease) {
        lease.used--;
        return lease.ended ? price(lease, 1) : 0;
    }

    /** Returns the amount that was not used. */
    synchronized double end(Lease lease) {
        lease.ended = true;
        return price(lease, lease.size - lease.used);
    }

    private double price(Lease lease, int requests) {
        return (double) requests * rule.cost() / lease.factor;
    }

    private Slot slotOf(long key) {
        return slots.computeIfAbsent((int) (key >>> 1) & (SLOTS - 1), index -> new Slot());
    }
}
