package io.github.headgate.core.internal.capacity;

/** One endpoint's mean latency with no queue. */
final class Baseline {

    /** The first answers to come are the quick ones, so fewer than this would give too low a mean. */
    private static final int FEWEST = 12;

    /** A call that met up to this multiple of the usual number in flight probably met no queue. */
    private static final double QUIET_LOAD = 1.5;

    /** Other calls weigh so much less, so that a queue which grows slowly cannot drag the baseline along. */
    private static final double BUSY_WEIGHT = 1.0 / 64;

    /** The mean is over so many calls, and as many again for every eight in flight. */
    private static final double MEMORY = 256;

    /** Latencies or numbers in flight that differ by this factor are a change, and not chance. */
    private static final double CHANGE = 3;

    private double nanos;
    private double squares;
    private double samples;
    private double usualLevel;
    private boolean lastWasSlow;

    boolean isKnown() {
        return samples >= FEWEST;
    }

    double nanos() {
        return nanos;
    }

    /** The variance of the latency over the square of its mean. */
    double spread() {
        return samples == 0 ? 0 : Math.max(0, squares / (nanos * nanos) - 1);
    }

    /** Adds a success that met {@code level} others in flight. */
    void add(double latency, int level) {
        double memory = MEMORY * Math.max(1, level / 8.0);
        boolean slow = latency > CHANGE * nanos;
        boolean quiet = !isKnown() || (level <= QUIET_LOAD * usualLevel + 1 && !(slow && lastWasSlow));
        lastWasSlow = slow;
        // One call after a pause must not pass for a wide spread.
        double capped = isKnown() ? Math.min(latency, CHANGE * nanos * (1 + 2 * Math.sqrt(spread()))) : latency;
        samples = quiet ? Math.min(memory, samples + 1) : samples;
        double share = quiet ? 1 / samples : BUSY_WEIGHT / memory;
        usualLevel += share * (level - usualLevel);
        nanos += share * (capped - nanos);
        squares += share * (capped * capped - squares);
    }

    /** Whether so many in flight are far more than this endpoint usually has. */
    boolean isSurge(int level) {
        return isKnown() && level > CHANGE * (usualLevel + 1);
    }

    /** A prompt answer shows that so many in flight make no queue. */
    void acceptLevel(int level) {
        usualLevel += (level - usualLevel) / FEWEST;
    }

    /** Starts again from the {@code recent} latency if the first calls were far slower, as a cold JVM's are. */
    void forgetWarmUp(double recent) {
        if (samples < MEMORY && CHANGE * recent < nanos) {
            scale(recent / nanos);
            samples = Math.min(samples, FEWEST);
        }
    }

    /** The upstream has turned out to be slower or quicker by this factor. */
    void scale(double factor) {
        nanos *= factor;
        squares *= factor * factor;
        usualLevel *= factor;
    }
}
