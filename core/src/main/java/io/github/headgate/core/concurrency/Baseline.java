package io.github.headgate.core.concurrency;

import org.jspecify.annotations.Nullable;

/** The upstream's latency with no queue, as far as it is known. */
final class Baseline {

    private static final int STEADY_WINDOWS = 4;

    /** Calls that all take the same time have no shape to tell by. */
    private static final double LEAST_SPREAD = 0.05;

    private final Reading first;
    private Reading reading;
    private @Nullable Reading suspected;

    /** The variance of the logarithms with no queue. It outlasts a baseline that was taken from a queue in error. */
    private double spread;

    private int steadyWindows;

    Baseline(Reading first) {
        this.first = first;
        reading = first;
        spread = first.logVariance();
    }

    Reading reading() {
        return reading;
    }

    /**
     * The quickest calls answer first, so early readings are too low and too narrow. Until the load has been steady
     * for a while or an experiment has begun, a reading that is as wide takes their place, as far as its spread can
     * account for the difference.
     */
    void observe(Reading next, boolean steady) {
        if (steadyWindows < STEADY_WINDOWS) {
            boolean wide = next.logVariance() >= 0.95 * reading.logVariance();
            if (wide && next.above(first) <= 1.5 * Math.sqrt(next.logVariance())) {
                replace(next);
            }
            steadyWindows = steady ? steadyWindows + 1 : 0;
        }
    }

    void settle() {
        steadyWindows = STEADY_WINDOWS;
    }

    void replace(Reading next) {
        if (!looksQueued(next)) {
            spread = next.logVariance();
        }
        reading = next;
    }

    /** Stops once the mean is known to about 2%, so that a queue that grows slowly cannot drag it along. */
    void refine(Reading more) {
        if (reading.count() < 2000 * Math.max(0.25, reading.variance())) {
            replace(reading.pooledWith(more));
        }
    }

    /** Whether the last call had the same finding. */
    boolean confirms(Reading finding) {
        Reading earlier = suspected;
        suspected = finding;
        return earlier != null && earlier.matches(finding);
    }

    /** A queue adds the same wait to quick and slow calls, and so brings them closer together. */
    boolean looksQueued(Reading other) {
        return other.logVariance() < 0.7 * spread;
    }

    /** Whether quick and slow calls alike have slowed by a large factor, which a queue does not do. */
    boolean looksStretched(Reading other) {
        return spread > LEAST_SPREAD && !looksQueued(other) && other.mean() > 1.6 * reading.mean();
    }

    /**
     * The number in flight that keeps every worker busy. The nearer demand is to capacity and the more calls vary,
     * the longer the queue must be to bridge the gaps.
     */
    double target(Reading now, double shedShare) {
        double workers = now.level() * Math.min(1, reading.mean() / now.mean());
        double nearness = Math.pow(1 - shedShare, 1.5);
        return workers * (1.5 + 0.3 * nearness) + (1 + 4 * nearness) * Math.sqrt(1 + reading.variance());
    }
}
