package io.github.headgate.core.internal.override;

import io.github.headgate.core.internal.quota.ConsumerSettings;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's boost, which is for its address or for its consumer. */
public record Boost(double factor, boolean byAddress) {

    /** A caller that may have one. */
    public interface Source {
        @Nullable
        Boost boost();
    }

    /** What the caller's boost multiplies a limit with these selectors by. */
    public static double factorFor(Caller caller, List<Selector> selectors) {
        Boost boost = caller instanceof Source source ? source.boost() : null;
        if (boost == null || ExtendedSelectors.areCommon(selectors)) {
            return 1;
        }
        // Others may use a key that is not the client's own, and must not pay for its higher price.
        return boost.factor > 1 || boost.ownsKey(caller, selectors) ? boost.factor : 1;
    }

    /** The consumer's own {@code scale} times its boost. */
    public static double scaleFor(Caller caller, List<Selector> selectors) {
        return ConsumerSettings.of(caller, selectors).scale() * factorFor(caller, selectors);
    }

    /** The value for {@link Pricing#boost}. */
    public static double ofKeyOwner(Caller caller, List<Selector> selectors) {
        Boost boost = caller instanceof Source source ? source.boost() : null;
        if (boost == null) {
            return 1;
        }
        return boost.ownsKey(caller, selectors) ? boost.factor : Pricing.BOOST_UNKNOWN;
    }

    /** Whether every request for the caller's key has this boost. A selector with no value stands for the address. */
    private boolean ownsKey(Caller caller, List<Selector> selectors) {
        return selectors.stream()
                .anyMatch(selector -> byAddress
                        ? caller.valueOf(selector) == null
                        : ExtendedSelectors.plain(selector).equals(Selector.CREDENTIAL));
    }
}
