package io.github.headgate.core.internal.capacity;

/** One endpoint's mean latency with no queue. */
final class Baseline {

    /** Fewer successes say too little to judge others by. */
    private static final int FEWEST = 4;

    /** The first calls that were sent met no queue, even in a start under overload. */
    private static final int FIRST_CALLS = 16;

    /** A call that met up to this multiple of the usual number in flight probably met no queue either. */
    private static final double QUIET_LOAD = 1.5;

    /** Such calls are averaged over so many latencies, and at least {@link #FEWEST_REMEMBERED} calls. */
    private static final double MEMORY = 32;

    private static final double FEWEST_REMEMBERED = 256;

    /** Other calls weigh so much less, so that a queue which grows slowly cannot drag the baseline along. */
    private static final double BUSY_WEIGHT = 1.0 / 16;

    /** One call counts as at most so many standard deviations above the mean, and this many means. */
    private static final double MOST_DEVIATIONS = 6;

    private static final double MOST_MEANS = 4;

    /** Two calls in a row that take this multiple of the mean are a change, not chance. */
    private static final double OUTLIER = 3;

    private boolean lastWasOutlier;
    private double nanos;
    private double squares;
    private double samples;
    private double quietLevel;
    private long firstSuccess;

    boolean isKnown() {
        return samples >= FEWEST;
    }

    double nanos() {
        return nanos;
    }

    /** Adds the success of the endpoint's call with this number, which met {@code level} others in flight. */
    void add(double latency, long number, int level) {
        if (samples == 0) {
            firstSuccess = number;
        }
        double memory = Math.max(FEWEST_REMEMBERED, MEMORY * level);
        boolean first = number < firstSuccess + FIRST_CALLS;
        boolean outlier = latency > OUTLIER * nanos;
        boolean changed = outlier && lastWasOutlier;
        lastWasOutlier = outlier;
        if (isKnown() && !first) {
            latency = Math.min(latency, nanos * (MOST_MEANS + MOST_DEVIATIONS * Math.sqrt(spread())));
        }
        if (!isKnown() || first || (!changed && level <= QUIET_LOAD * quietLevel + 1)) {
            samples = Math.min(memory, samples + 1);
            quietLevel += (level - quietLevel) / samples;
            mix(latency, 1 / samples);
        } else {
            quietLevel += (level - quietLevel) * BUSY_WEIGHT / memory;
            mix(latency, BUSY_WEIGHT / memory);
        }
    }

    /** Whether the first calls were far slower than the {@code recent} ones, as when the upstream was warming up. */
    boolean isFromWarmUp(double recent) {
        return samples > FIRST_CALLS / 2.0 && samples < FEWEST_REMEMBERED && OUTLIER * recent < nanos;
    }

    /** Starts again from a rough figure. */
    void restartAt(double recent) {
        double factor = recent / nanos;
        nanos *= factor;
        squares *= factor * factor;

        samples = Math.min(samples, FIRST_CALLS);
    }

    private void mix(double latency, double weight) {
        nanos += weight * (latency - nanos);
        squares += weight * (latency * latency - squares);
    }

    /** The variance of the latency over the square of its mean. */
    double spread() {
        return Math.max(0, squares / (nanos * nanos) - 1);
    }
}
