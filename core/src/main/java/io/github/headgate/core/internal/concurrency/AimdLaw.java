package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.core.internal.signal.Outcome;

/**
 * Additive increase, multiplicative decrease, once for each sampling window.
 *
 * <p>A window is congested when too many of its outcomes are errors, or when its successes are slower than
 * {@code latency-tolerance} times a reference that follows them by a tenth each window. For a while after a caller has
 * given up, it is also congested when its successes take over half as long as that caller waited.
 */
final class AimdLaw implements LimitLaw {

    /** Keeps a product such as 100 x 0.29 from being rounded down to 28. */
    private static final double ROUNDING = 1e-9;

    /** How long a departure is remembered. Without that, the limit would climb until callers leave again. */
    private static final long DEPARTURE_MEMORY_NANOS = 60_000_000_000L;

    private final AdaptiveConcurrencyLimitOptions options;
    private int limit;
    private double reference = Double.NaN;
    private String reason = "the initial limit";

    private double leaveAfter = Double.POSITIVE_INFINITY;
    private long leftAt;

    private boolean started;
    private long windowStart;
    private long successes;
    private long errors;
    private double latencySum;
    private boolean busy;

    AimdLaw(AdaptiveConcurrencyLimitOptions options, int limit) {
        this.options = options;
        this.limit = limit;
    }

    @Override
    public int limit() {
        return limit;
    }

    @Override
    public String reason() {
        return reason;
    }

    @Override
    public void onSample(Sample sample, long now) {
        if (!started) {
            started = true;
            windowStart = now;
        }
        if (sample.outcome() == Outcome.SUCCESS) {
            successes++;
            latencySum += (double) sample.latencyNanos();
        } else {
            errors++;
        }
        busy |= sample.busy();
        if (now - windowStart >= options.samplingWindow().toNanos()) {
            leaveAfter = now - leftAt > DEPARTURE_MEMORY_NANOS ? Double.POSITIVE_INFINITY : leaveAfter;
            decide();
            windowStart = now;
            successes = 0;
            errors = 0;
            latencySum = 0;
            busy = false;
        }
    }

    @Override
    public void onCallerGaveUp(long elapsedNanos, long now) {
        leaveAfter = (double) elapsedNanos;
        leftAt = now;
    }

    private void decide() {
        double errorShare = (double) errors / (errors + successes);
        double mean = latencySum / (double) successes;
        if (Double.isNaN(reference)) {
            reference = mean;
        }
        if (errorShare > options.failureThreshold()) {
            decrease("error rate " + Figures.percent(errorShare) + " is over "
                    + Figures.percent(options.failureThreshold()));
        } else if (mean > options.latencyTolerance() * reference) {
            decrease("latency " + Figures.time(mean) + " is over "
                    + Figures.time(options.latencyTolerance() * reference));
        } else if (mean > leaveAfter / 2) {
            decrease("latency is " + Figures.time(mean) + ", and callers leave after " + Figures.time(leaveAfter));
        } else if (busy && limit < options.maxLimit()) {
            limit++;
            reason = "upstream is healthy and busy";
        }
        if (successes > 0) {
            reference = 0.9 * reference + 0.1 * mean;
        }
    }

    private void decrease(String why) {
        limit = options.clamp((int) (limit * options.decreaseFactor() + ROUNDING));
        reason = why;
    }
}
