package io.github.headgate.benchmarks.overload.limiters;

import com.netflix.concurrency.limits.Limit;
import io.github.headgate.benchmarks.overload.simulation.Limiter;
import io.github.headgate.core.policy.Ticker;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A law of Netflix concurrency-limits, fed as that library's own limiter feeds it. An error is a drop, and a caller
 * that leaves is ignored.
 */
final class NetflixLimiter implements Limiter {

    private final Limit limit;
    private final Ticker ticker;
    private int inFlight;

    private NetflixLimiter(Limit limit, Ticker ticker) {
        this.limit = limit;
        this.ticker = ticker;
    }

    static Limiter.Factory of(Supplier<Limit> law) {
        return (scenario, ticker) -> new NetflixLimiter(law.get(), ticker);
    }

    @Override
    public @Nullable Permit tryAcquire(Request request) {
        if (inFlight >= limit.getLimit()) {
            return null;
        }
        int level = ++inFlight;
        long start = ticker.read();
        return new Permit() {
            @Override
            public void finish(boolean success, long latencyNanos) {
                inFlight--;
                limit.onSample(start, Math.max(1, latencyNanos), level, !success);
            }

            @Override
            public void callerLeft(long elapsedNanos) {
                inFlight--;
            }
        };
    }

    @Override
    public double setting() {
        return limit.getLimit();
    }
}
