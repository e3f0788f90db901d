package io.github.headgate.core.internal.policy;

import java.time.Duration;
import java.util.Set;

/** How a policy's quotas follow the health of its upstream. */
public record AdaptiveOptions(
        Algorithm algorithm,
        Duration ewmaWindow,
        double errorThreshold,
        Duration latencyThreshold,
        double minFactor,
        double maxFactor,
        Set<OriginSignal> originSignals,
        Duration maxBackoff,
        Scope scope) {

    public static final AdaptiveOptions DEFAULTS = new AdaptiveOptions(
            Algorithm.EWMA,
            Duration.ofSeconds(10),
            0.05,
            Duration.ofMillis(500),
            0.1,
            1.0,
            Set.of(),
            Duration.ofMinutes(5),
            Scope.POLICY);

    public enum Algorithm {
        EWMA,
        CAPACITY
    }

    /** The ways in which an upstream may ask for a pause. */
    public enum OriginSignal {
        RETRY_AFTER,
        RATE_LIMIT
    }

    public AdaptiveOptions {
        originSignals = Set.copyOf(originSignals);
        Require.positive(ewmaWindow, "ewma-window");
        Require.positive(latencyThreshold, "latency-threshold");
        Require.positive(maxBackoff, "max-backoff");
        Require.that(errorThreshold >= 0 && errorThreshold <= 1, "error-threshold must be from 0 to 1");
        Require.that(minFactor > 0, "min-factor must be above 0");
        Require.that(minFactor <= maxFactor, "min-factor must not be above max-factor");
        Require.that(Double.isFinite(maxFactor), "max-factor must be finite");
    }

    public double clamp(double factor) {
        return Math.max(minFactor, Math.min(maxFactor, factor));
    }
}
