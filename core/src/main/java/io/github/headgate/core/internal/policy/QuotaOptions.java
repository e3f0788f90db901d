package io.github.headgate.core.internal.policy;

import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One item of a policy's {@code quotas}.
 *
 * @param limit {@link #NO_LIMIT} for an item that only sets the cost of its name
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
        @Nullable Long statedCost,
        @Nullable Charge charge,
        Store store,
        ReportBy reportBy)
        implements KeyedLimit {

    public static final long MAX_LIMIT = 1_000_000_000_000_000L;

    public static final long NO_LIMIT = -1;

    public long cost() {
        return statedCost == null ? 1 : statedCost;
    }

    public boolean hasLimit() {
        return limit != NO_LIMIT;
    }

    @Override
    public List<Selector> selectorsRead() {
        return Stream.concat(selectors.stream(), reportBy.selectors().stream()).toList();
    }

    public QuotaOptions withStore(Store other) {
        return new QuotaOptions(
                name, selectors, limit, per, zone, warnAt, overage, statedCost, charge, other, reportBy);
    }
}
