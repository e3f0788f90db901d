package io.github.headgate.core.internal.policy;

import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One item of a policy's {@code quotas}.
 *
 * @param warnAt percentages of the limit
 */
public record QuotaOptions(
        String name,
        List<Selector> selectors,
        long limit,
        CalendarUnit per,
        ZoneId zone,
        List<Integer> warnAt,
        boolean overage,
        long cost,
        @Nullable Charge charge,
        Store store)
        implements KeyedLimit {
    public static final long MAX_LIMIT = 1_000_000_000_000_000L;

    public QuotaOptions withStore(Store other) {
        return new QuotaOptions(name, selectors, limit, per, zone, warnAt, overage, cost, charge, other);
    }
}
