package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.table.NamedWindow;
import java.util.List;

/**
 * One key of one rule.
 *
 * @param key the name that is safe to show
 * @param requests checks lately, an estimate from below; 0 unless the key is among the busiest
 * @param refused refusals lately, those of a dry run included; 0 unless the key is among the most refused
 */
public record KeyStanding(String key, List<Selector> selectors, long requests, long refused, List<Balance> windows) {

    /** What the key has left in one window. {@code waitNanos} is zero unless it is throttled. */
    public record Balance(NamedWindow window, long remaining, long waitNanos, long fullInNanos) {}
}
