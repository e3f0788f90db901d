package io.github.headgate.benchmarks.overload;

import io.github.headgate.core.policy.Ticker;
import org.jspecify.annotations.Nullable;

/** A limiter under test. */
interface Gate {

    /** Null if the request is refused. */
    @Nullable
    Pass admit(Source source);

    /** The limit or the factor, for plots. */
    double setting();

    @FunctionalInterface
    interface Pass {
        void finish(boolean success, long latencyNanos);
    }

    @FunctionalInterface
    interface Factory {
        Gate create(Scenario scenario, Ticker ticker);
    }
}
