package io.github.headgate.benchmarks.overload;

import io.github.headgate.core.concurrency.AdaptiveConcurrencyLimiter;
import io.github.headgate.core.concurrency.Permit;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.signal.Outcome;
import org.jspecify.annotations.Nullable;

/** Headgate's concurrency limiter. */
record ConcurrencyGate(AdaptiveConcurrencyLimiter limiter) implements Gate {

    static Gate.Factory of(AdaptiveConcurrencyLimitOptions.Algorithm algorithm) {
        return of(AdaptiveConcurrencyLimitOptions.defaults(algorithm));
    }

    static Gate.Factory of(AdaptiveConcurrencyLimitOptions options) {
        return (scenario, ticker) -> new ConcurrencyGate(new AdaptiveConcurrencyLimiter(options, ticker));
    }

    @Override
    public @Nullable Pass admit(Source source) {
        Permit permit = limiter.tryAcquire(source.priority(), source.key());
        if (permit == null) {
            return null;
        }
        return (success, latencyNanos) -> {
            permit.record(success ? Outcome.SUCCESS : Outcome.ERROR, latencyNanos);
            permit.release();
        };
    }

    @Override
    public double setting() {
        return limiter.limit();
    }
}
