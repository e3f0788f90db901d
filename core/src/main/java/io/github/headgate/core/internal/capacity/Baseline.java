package io.github.headgate.core.internal.capacity;

import org.jspecify.annotations.Nullable;

/** The upstream's latency with no queue, as far as it is known. */
final class Baseline {

    private static final int STEADY_WINDOWS = 4;

    /** Calls that all take the same time have no shape to tell by. */
    static final double LEAST_SPREAD = 0.05;

    private final LatencyStats first;
    private LatencyStats reading;
    private @Nullable LatencyStats suspected;

    /** The variance of the logarithms with no queue. It outlasts a baseline that was taken from a queue in error. */
    private double spread;

    private int steadyWindows;
    private boolean settled;

    Baseline(LatencyStats first) {
        this.first = first;
        reading = first;
        spread = first.logVariance();
    }

    LatencyStats reading() {
        return reading;
    }

    /**
     * The quickest calls answer first, so early readings are too low and too narrow. Until the first experiment, a
     * later reading takes their place, as far as its spread can account for the difference. Once the load has been
     * steady for a while it must be clearly wider, and not just as wide.
     */
    void observe(LatencyStats next, boolean steady) {
        if (settled) {
            return;
        }
        double deviation = Math.sqrt(next.logVariance());
        if (steadyWindows < STEADY_WINDOWS) {
            if (next.logVariance() >= 0.95 * reading.logVariance() && next.above(first) <= 1.5 * deviation) {
                replace(next);
            }
            steadyWindows = steady ? steadyWindows + 1 : 0;
        } else if (next.isWiderThan(reading) && next.above(reading) > 0 && next.above(reading) < 0.4 * deviation) {
            replace(next);
        }
    }

    boolean isSettled() {
        return settled;
    }

    void settle() {
        settled = true;
    }

    void replace(LatencyStats next) {
        if (!looksQueued(next)) {
            spread = next.logVariance();
        }
        reading = next;
    }

    /** Stops once the mean is known to about 2%, so that a queue that grows slowly cannot drag it along. */
    void refine(LatencyStats more) {
        if (reading.count() < 2000 * Math.max(0.25, reading.variance())) {
            replace(reading.pooledWith(more));
        }
    }

    /** Whether the last call had the same finding. */
    boolean confirms(LatencyStats finding) {
        LatencyStats earlier = suspected;
        suspected = finding;
        return earlier != null && earlier.matches(finding);
    }

    /** A queue adds the same wait to quick and slow calls, and so brings them closer together. */
    boolean looksQueued(LatencyStats other) {
        return other.logVariance() < 0.7 * spread;
    }

    /** Whether the calls vary, and about as much as they do with no queue. */
    boolean looksFree(LatencyStats other) {
        return other.logVariance() > Math.max(LEAST_SPREAD, 0.8 * spread);
    }

    /** Whether quick and slow calls alike have slowed by a large factor, which a queue does not do. */
    boolean looksStretched(LatencyStats other) {
        return spread > LEAST_SPREAD && !looksQueued(other) && other.mean() > 1.6 * reading.mean();
    }

    /**
     * The number in flight that keeps every worker busy. The nearer demand is to capacity and the more calls vary,
     * the longer the queue must be to bridge the gaps.
     */
    double target(LatencyStats now, double shedShare) {
        double workers = now.level() * Math.min(1, reading.mean() / now.mean());
        double nearness = Math.pow(1 - shedShare, 1.5);
        double gaps = (1 + 4 * nearness) * Math.sqrt(1 + reading.variance());
        // Slow calls sometimes hold every worker at once. The bound keeps the added wait within their own length.
        double stalls = Math.min(1.2 * workers, 5 * nearness) * Math.max(0, reading.variance() - 0.3);
        return workers * (1.5 + 0.3 * nearness) + gaps + stalls;
    }
}
