package io.github.headgate.core.internal.policy;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's boost, which is for its address or for its consumer. */
public record Boost(double factor, @Nullable String consumer) {

    /** For a request that does not tell whether its key's owner has a boost. */
    public static final double UNKNOWN = 0;

    /** What the caller's boost multiplies a limit with these selectors by. */
    public static double factorFor(Caller caller, List<Selector> selectors) {
        Boost boost = caller.boost();
        if (boost == null || Selector.areCommon(selectors)) {
            return 1;
        }
        // Others may use a key that is not the client's own, and must not pay for its higher price.
        return boost.factor > 1 || boost.ownsKey(caller, selectors) ? boost.factor : 1;
    }

    /** The consumer's own {@code scale} times its boost. */
    public static double scaleFor(Caller caller, List<Selector> selectors) {
        return ConsumerSettings.of(caller, selectors).scale() * factorFor(caller, selectors);
    }

    /** The boost of the client that owns the caller's key, or {@link #UNKNOWN} if others may have another. */
    public static double ofKeyOwner(Caller caller, List<Selector> selectors) {
        Boost boost = caller.boost();
        if (boost == null) {
            return 1;
        }
        return boost.ownsKey(caller, selectors) ? boost.factor : UNKNOWN;
    }

    /** Whether every request for the caller's key has this boost. A selector with no value stands for the address. */
    private boolean ownsKey(Caller caller, List<Selector> selectors) {
        return selectors.stream()
                .anyMatch(selector -> consumer == null
                        ? caller.valueOf(selector) == null
                        : selector.kind().namesConsumer() && consumer.equals(caller.valueOf(selector.plain())));
    }
}
