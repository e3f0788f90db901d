package io.github.headgate.core.internal.quota;

import io.github.headgate.core.internal.usage.CalendarUnit;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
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
        Store store) {
    public static final long MAX_LIMIT = 1_000_000_000_000_000L;
}
