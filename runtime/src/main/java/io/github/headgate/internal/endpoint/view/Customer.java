package io.github.headgate.internal.endpoint.view;

import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.internal.usage.UsageReport;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A row of the usage report, with what the configuration and the directory say of its key.
 *
 * @param plan the policies that give the key this quota
 * @param planLimit the limit that its next request would meet, without credits; {@link #NO_LIMIT} if its plan no longer has the quota
 */
record Customer(
        UsageReport.Row row,
        QuotaOptions quota,
        @Nullable String consumer,
        @Nullable String group,
        List<String> plan,
        long planLimit,
        boolean present) {

    static final long NO_LIMIT = Usage.MOST;

    static final Comparator<Customer> MOST_USED_FIRST = Comparator.comparing((Customer each) -> each.quota.name())
            .thenComparingLong(each -> -each.row.used())
            .thenComparing(Customer::key);

    static final Comparator<Customer> FULLEST_FIRST =
            Comparator.comparingDouble((Customer each) -> -each.share()).thenComparing(MOST_USED_FIRST);

    String key() {
        return row.count().key().shown();
    }

    /** With the credits, as the headers have it. */
    long limit() {
        return row.count().credit().plus(planLimit);
    }

    boolean isAtLimit() {
        return row.used() >= limit();
    }

    private double share() {
        return limit() == 0 ? 1 : (double) row.used() / (double) limit();
    }

    /** Whether its key, its group or its plan has this text in it, which is in lower case. */
    boolean matches(String part) {
        return Stream.concat(Stream.of(key(), consumer, group), plan.stream())
                .anyMatch(name -> name != null && name.toLowerCase(Locale.ROOT).contains(part));
    }

    QuotaView.KeyUsage asKeyUsage() {
        return QuotaView.KeyUsage.of(
                quota, key(), limit(), row.used(), row.count().period());
    }

    CustomerReport.Row asRow() {
        UsageRow count = row.count();
        Unit unit = quota.unit();
        return new CustomerReport.Row(
                quota.name(),
                key(),
                consumer,
                group,
                plan,
                quota.unitName(),
                unit.shown(row.used()),
                unit.shown(count.limit()),
                unit.shown(row.credited()),
                planLimit == count.limit() || planLimit == NO_LIMIT ? null : unit.shown(planLimit),
                planLimit == NO_LIMIT ? null : unit.shown(Math.max(0, limit() - row.used())),
                Instant.ofEpochSecond(count.period().start()).toString(),
                count.period().shownEnd(),
                present,
                row.complete());
    }
}
