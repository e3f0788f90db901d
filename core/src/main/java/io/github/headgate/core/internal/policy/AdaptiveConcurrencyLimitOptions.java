package io.github.headgate.core.internal.policy;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How many requests a policy lets be in flight.
 *
 * @param name in telemetry; null means the policy's
 * @param maxWait null leaves it to the algorithm
 */
public record AdaptiveConcurrencyLimitOptions(
        Algorithm algorithm,
        @Nullable String name,
        int initialLimit,
        int minLimit,
        int maxLimit,
        double decreaseFactor,
        double latencyTolerance,
        double failureThreshold,
        Duration samplingWindow,
        ReleaseOn releaseOn,
        Scope scope,
        List<Selector> fairShare,
        @Nullable Duration maxWait,
        boolean steer) {

    public enum Algorithm {
        AIMD,
        CAPACITY,
        /** Holds {@code initial-limit}. */
        FIXED
    }

    public enum ReleaseOn {
        HEADERS,
        BODY
    }

    public AdaptiveConcurrencyLimitOptions {
        fairShare = List.copyOf(fairShare);
        Require.that(minLimit >= 1, "min-limit must be at least 1");
        Require.that(
                minLimit <= initialLimit && initialLimit <= maxLimit,
                "initial-limit must be from min-limit to max-limit");
        Require.that(decreaseFactor > 0 && decreaseFactor < 1, "decrease-factor must be above 0 and below 1");
        Require.that(
                latencyTolerance >= 1 && Double.isFinite(latencyTolerance),
                "latency-tolerance must be finite and at least 1");
        Require.that(failureThreshold >= 0 && failureThreshold <= 1, "failure-threshold must be from 0 to 1");
        Require.positive(samplingWindow, "sampling-window");
    }

    /** What an operator gets by naming only the algorithm. */
    public static AdaptiveConcurrencyLimitOptions defaults(Algorithm algorithm) {
        boolean capacity = algorithm == Algorithm.CAPACITY;
        return new AdaptiveConcurrencyLimitOptions(
                algorithm,
                null,
                capacity ? 20 : 10,
                1,
                capacity ? 100_000 : 100,
                0.9,
                2,
                0.05,
                Duration.ofSeconds(1),
                ReleaseOn.HEADERS,
                Scope.SERVICE,
                List.of(),
                null,
                false);
    }

    public int clamp(int limit) {
        return Math.max(minLimit, Math.min(maxLimit, limit));
    }

    /** Whether each instance of a load-balanced service gets a limiter, so that a sick one limits only itself. */
    public boolean limitsInstances() {
        return scope == Scope.SERVICE && (algorithm == Algorithm.CAPACITY || steer);
    }
}
