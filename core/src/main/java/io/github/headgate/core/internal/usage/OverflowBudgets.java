package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.memory.Heap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntSupplier;

/**
 * What each address has used of a quota with keys for which there was no room. Safe for any thread.
 *
 * <p>The address that has been silent for longest is forgotten first. So a flood neither shuts a newcomer out nor frees
 * a client that keeps asking.
 */
public final class OverflowBudgets {

    private static final int MOST_ADDRESSES = Heap.cacheSize(100_000, 200);

    private record Budget(QuotaId quota, String address, long periodEnd) {}

    private final Map<Budget, Long> used = new LinkedHashMap<>(16, 0.75f, true);

    private final IntSupplier sharedBy;

    /** @param sharedBy the number of instances, each of which gives its part of a limit, rounded up */
    public OverflowBudgets(IntSupplier sharedBy) {
        this.sharedBy = sharedBy;
    }

    public synchronized Usage test(QuotaTerms terms, Period period, String address) {
        int instances = sharedBy.getAsInt();
        long own = used.getOrDefault(new Budget(terms.quota(), address, period.end()), 0L);
        return Usage.of(terms, period, Math.min(Usage.MOST / instances, own) * instances, Credit.NONE);
    }

    /** Forgets a budget, and gives what it had used here. */
    public synchronized long take(QuotaId quota, Period period, String address) {
        return Objects.requireNonNullElse(used.remove(new Budget(quota, address, period.end())), 0L);
    }

    public synchronized void add(QuotaId quota, Period period, String address, long amount) {
        used.compute(new Budget(quota, address, period.end()), (budget, before) -> {
            long after = Math.min(Usage.MOST, (before == null ? 0 : before) + amount);
            return after > 0 ? after : null;
        });
        if (used.size() > MOST_ADDRESSES) {
            used.remove(used.keySet().iterator().next());
        }
    }
}
