package io.github.headgate.core.internal.policy;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a rule spend after the response.
 *
 * @param statuses the statuses that are charged; empty charges all
 * @param costHeader the upstream's header that holds the amount
 * @param price null unless the amount is in the response's body
 */
public record Charge(
        Set<Integer> statuses,
        @Nullable String costHeader,
        @Nullable BodyPrice price) {

    public Charge {
        statuses = Set.copyOf(statuses);
        costHeader = costHeader == null ? null : costHeader.toLowerCase(Locale.ROOT);
    }

    public boolean covers(int status) {
        return statuses.isEmpty() || statuses.contains(status);
    }

    public static Unit unitOf(@Nullable Charge charge) {
        return charge != null && charge.price != null && charge.price.currency() != null ? Unit.MONEY : Unit.COUNT;
    }
}
