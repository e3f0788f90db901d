package io.github.headgate.core.adaptive;

import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The error rate and the latency, as means in which an outcome's weight halves with time, not with traffic. */
final class MovingAverages {

    private final AtomicLong lastAt;
    private final AtomicDouble errorRate = new AtomicDouble(0);
    private final AtomicDouble latencyNanos = new AtomicDouble(0);

    MovingAverages(long now) {
        lastAt = new AtomicLong(now);
    }

    void add(Outcome outcome, long latency, long now, Duration window) {
        double kept = Math.exp(-(double) claimTimeUpTo(now) / window.toNanos());
        errorRate.update(kept, outcome == Outcome.ERROR ? 1 - kept : 0, 0, 1);
        latencyNanos.update(kept, (1 - kept) * latency, 0, Double.MAX_VALUE);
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
