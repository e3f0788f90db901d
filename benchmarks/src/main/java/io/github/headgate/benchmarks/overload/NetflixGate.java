package io.github.headgate.benchmarks.overload;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import io.github.headgate.core.policy.Ticker;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A law of Netflix concurrency-limits, fed as that library's own limiter feeds it. An error is a drop. */
final class NetflixGate implements Gate {

    private final Limit limit;
    private final Ticker ticker;
    private int inFlight;

    private NetflixGate(Limit limit, Ticker ticker) {
        this.limit = limit;
        this.ticker = ticker;
    }

    static Gate.Factory of(Supplier<Limit> law) {
        return (scenario, ticker) -> new NetflixGate(WindowedLimit.newBuilder().build(law.get()), ticker);
    }

    @Override
    public @Nullable Pass admit(Source source) {
        if (inFlight >= limit.getLimit()) {
            return null;
        }
        int level = ++inFlight;
        long start = ticker.read();
        return (success, latencyNanos) -> {
            inFlight--;
            limit.onSample(start, latencyNanos, level, !success);
        };
    }

    @Override
    public double setting() {
        return limit.getLimit();
    }
}
