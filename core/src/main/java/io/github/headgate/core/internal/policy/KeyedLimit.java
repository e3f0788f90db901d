package io.github.headgate.core.internal.policy;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A limit that counts for each key that its selectors make. */
public sealed interface KeyedLimit permits RateRule, QuotaOptions, InFlightOptions {

    List<Selector> selectors();

    /** Those of its key, and any others whose values it needs. */
    default List<Selector> selectorsRead() {
        return selectors();
    }

    Store store();

    /** Null unless it spends after the response. */
    default @Nullable Charge charge() {
        return null;
    }

    /** Null unless the amount of its charge is in the response's body. */
    default @Nullable BodyPrice price() {
        Charge charge = charge();
        return charge == null ? null : charge.price();
    }

    default Unit unit() {
        return Charge.unitOf(charge());
    }

    /** What its amounts are, such as {@code tokens} or {@code USD}. */
    default String unitName() {
        Charge charge = charge();
        BodyPrice price = price();
        if (price != null && price.currency() != null) {
            return price.currency();
        } else if (price instanceof BodyPrice.Tokens) {
            return "tokens";
        }
        return price != null || (charge != null && charge.costHeader() != null) ? "units" : "requests";
    }
}
