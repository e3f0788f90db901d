package io.github.headgate.core.internal.adaptive;

import io.github.headgate.core.internal.signal.Outcome;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The error rate and the latency, as means in which an outcome's weight halves with time, not with traffic. */
final class MovingAverages {

    private final AtomicLong lastAt;
    private final AtomicDouble errorRate = new AtomicDouble(0);
    private final AtomicDouble latencyNanos = new AtomicDouble(0);

    // After a quiet spell one outcome makes up nearly all of a mean. These sums fade alike, but count each outcome
    // once.
    private final AtomicDouble outcomes = new AtomicDouble(0);
    private final AtomicDouble errors = new AtomicDouble(0);
    private final AtomicDouble latencySum = new AtomicDouble(0);
    private final AtomicDouble longestLatency = new AtomicDouble(0);

    MovingAverages(long now) {
        lastAt = new AtomicLong(now);
    }

    void add(Outcome outcome, long latency, long now, Duration window) {
        double kept = Math.exp(-(double) claimTimeUpTo(now) / window.toNanos());
        errorRate.update(kept, outcome == Outcome.ERROR ? 1 - kept : 0, 0, 1);
        latencyNanos.update(kept, (1 - kept) * latency, 0, Double.MAX_VALUE);
        outcomes.update(kept, 1, 0, Double.MAX_VALUE);
        errors.update(kept, outcome == Outcome.ERROR ? 1 : 0, 0, Double.MAX_VALUE);
        latencySum.update(kept, (double) latency, 0, Double.MAX_VALUE);
        longestLatency.update(kept, 0, (double) latency, Double.MAX_VALUE);
    }

    /** The share of errors among the recent outcomes, with one error left out. */
    double errorRateWithoutWorst() {
        return (errors.get() - 1) / outcomes.get();
    }

    /** The mean latency of the recent outcomes, with the longest left out. */
    double latencyWithoutWorst() {
        return (latencySum.get() - longestLatency.get()) / outcomes.get();
    }

    /** Each stretch of time goes to exactly one of the racing outcomes. */
    private long claimTimeUpTo(long now) {
        for (long last = lastAt.get(); now - last > 0; last = lastAt.get()) {
            if (lastAt.compareAndSet(last, now)) {
                return now - last;
            }
        }
        return 0;
    }

    double errorRate() {
        return errorRate.get();
    }

    double latencyNanos() {
        return latencyNanos.get();
    }
}
