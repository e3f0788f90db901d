package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.policy.QuotaOptions;
import org.jspecify.annotations.Nullable;

/**
 * A change to a count that no request makes. It is safe to repeat.
 *
 * @param id the row's count and credit are added, unless the key has had this id. With an empty one, each is raised to at
 *     least the row's
 * @param note who gave a credit and why; otherwise empty
 */
public record Adjustment(UsageRow row, String id, String note) {

    public static Adjustment atLeast(UsageRow row) {
        return new Adjustment(row, "", "");
    }

    /** Its id holds only within the period, unlike a credit's, which may be sent again after the period's end. */
    public static Adjustment increment(UsageRow row, String id) {
        return new Adjustment(row, id + "@" + row.period().end(), "");
    }

    /** The row as this leaves it. Redis has the same rule in {@code usage-history.lua}. */
    public UsageRow applyTo(@Nullable UsageRow stored) {
        UsageRow old = stored != null
                ? stored
                : new UsageRow(row.quota(), row.key(), row.period(), 0, row.limit(), 0, Credit.NONE);
        long used = Math.min(
                Usage.MOST, id.isEmpty() ? Math.max(old.used(), row.used()) : Math.max(0, old.used() + row.used()));
        Credit given = row.credit();
        Credit credit = old.credit();
        if (given.amount() != 0 && id.isEmpty()) {
            credit = credit.amount() == 0 || given.amount() > credit.amount() ? given : credit;
        } else if (given.amount() != 0) {
            credit = new Credit(
                    Math.max(
                            -QuotaOptions.MAX_LIMIT,
                            Math.min(Usage.MOST - QuotaOptions.MAX_LIMIT, credit.amount() + given.amount())),
                    used);
        }
        return new UsageRow(
                old.quota(),
                old.key(),
                old.period(),
                used,
                old.limit(),
                Math.max(old.notified(), row.notified()),
                credit);
    }
}
