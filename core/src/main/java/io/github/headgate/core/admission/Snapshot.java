package io.github.headgate.core.admission;

import io.github.headgate.core.adaptive.FactorState;
import io.github.headgate.core.concurrency.LimiterState;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One policy at one moment.
 *
 * @param suspendedFor how much longer an operator has it run dry
 * @param factors by service, or under the empty name with {@code scope: policy}
 * @param limiters likewise
 */
public record Snapshot(
        Counts counts,
        long liveKeys,
        long evictions,
        long untracked,
        Duration suspendedFor,
        @Nullable Pin pin,
        Map<String, FactorState> factors,
        Map<String, LimiterState> limiters) {

    /** A factor that an operator holds. */
    public record Pin(double factor, Duration left) {}
}
