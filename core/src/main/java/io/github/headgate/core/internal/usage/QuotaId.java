package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Unit;
import org.jspecify.annotations.Nullable;

/**
 * What makes two quotas share their counts, in any policy and after a reload.
 *
 * @param name as it is stored. That of money ends in a slash and its currency, so that no count is ever read in another unit
 */
public record QuotaId(String name, CalendarUnit per) {
    /** No quota's own name has a slash. */
    private static final String SPLITS = "/by";

    public static QuotaId of(QuotaOptions quota) {
        BodyPrice price = quota.price();
        return of(quota.name(), price == null ? null : price.currency(), quota.per());
    }

    public static QuotaId of(String name, @Nullable String currency, CalendarUnit per) {
        return new QuotaId(currency == null ? name : name + "/" + currency, per);
    }

    /** The name in the configuration. */
    public static String shown(String stored) {
        int slash = stored.indexOf('/');
        return slash < 0 ? stored : stored.substring(0, slash);
    }

    public String shown() {
        return shown(name);
    }

    /** Not for the name of its splits. */
    public static Unit unitOf(String stored) {
        return stored.indexOf('/') < 0 ? Unit.COUNT : Unit.MONEY;
    }

    public Unit unit() {
        return unitOf(name);
    }

    /** Under which the parts of its counts are stored; see {@link Split}. */
    public QuotaId splits() {
        return new QuotaId(name + SPLITS, per);
    }

    public boolean isOfSplits() {
        return name.endsWith(SPLITS);
    }
}
