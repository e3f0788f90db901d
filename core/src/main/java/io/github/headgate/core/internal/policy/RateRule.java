package io.github.headgate.core.internal.policy;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One budget in every window for each key that the selectors make. No selectors make one shared key.
 *
 * @param maxWait how long a request may wait for its turn
 */
public record RateRule(
        List<Selector> selectors,
        List<Window> windows,
        long cost,
        @Nullable Charge charge,
        Duration maxWait,
        Store store)
        implements KeyedLimit {

    public static final int MAX_SELECTORS = 16;
    public static final int MAX_WINDOWS = 16;

    public RateRule {
        selectors = List.copyOf(selectors);
        windows = List.copyOf(windows);
        Require.that(selectors.size() <= MAX_SELECTORS, "a rule has at most 16 selectors");
        Require.that(!windows.isEmpty() && windows.size() <= MAX_WINDOWS, "a rule has from 1 to 16 windows");
        Require.that(cost >= 1, "cost must be at least 1");
        for (Window window : windows) {
            Require.that(cost <= window.burst(), "cost must not be above a window's burst");
        }
    }

    /** A local rule that costs 1. */
    public static RateRule of(List<Selector> selectors, Window... windows) {
        return new RateRule(selectors, List.of(windows), 1, null, Duration.ZERO, Store.LOCAL);
    }

    public RateRule withCost(long other) {
        return new RateRule(selectors, windows, other, charge, maxWait, store);
    }

    public RateRule withStore(Store other) {
        return new RateRule(selectors, windows, cost, charge, maxWait, other);
    }
}
