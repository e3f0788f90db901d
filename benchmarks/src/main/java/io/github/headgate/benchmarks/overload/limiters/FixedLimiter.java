package io.github.headgate.benchmarks.overload.limiters;

import io.github.headgate.benchmarks.overload.scenario.Schedule;
import io.github.headgate.benchmarks.overload.simulation.Limiter;
import io.github.headgate.core.policy.Ticker;
import org.jspecify.annotations.Nullable;

/** A limit with no waiting that is told in advance when to change. No real limiter knows as much. */
public final class FixedLimiter implements Limiter, Limiter.Permit {

    private final Schedule limits;
    private final Ticker ticker;
    private int inFlight;

    private FixedLimiter(Schedule limits, Ticker ticker) {
        this.limits = limits;
        this.ticker = ticker;
    }

    public static Limiter.Factory of(Schedule limits) {
        return (scenario, ticker) -> new FixedLimiter(limits, ticker);
    }

    public static Limiter.Factory of(int limit) {
        return of(Schedule.constant(limit));
    }

    @Override
    public @Nullable Permit tryAcquire(Request request) {
        if (inFlight >= setting()) {
            return null;
        }
        inFlight++;
        return this;
    }

    @Override
    public void finish(boolean success, long latencyNanos) {
        inFlight--;
    }

    @Override
    public void callerLeft(long elapsedNanos) {
        inFlight--;
    }

    @Override
    public double setting() {
        return limits.at((double) ticker.read() / 1e9);
    }
}
