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

    /** The first answers may all be cache hits, so until there are so many, a far slower one is believed. */
    private static final int YOUNG = 48;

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
        boolean young = samples < YOUNG;
        boolean slow = latency > CHANGE * nanos;
        boolean quiet = !isKnown() || (level <= QUIET_LOAD * usualLevel + 1 && (young || !(slow && lastWasSlow)));
        lastWasSlow = slow;
        // The first calls meet few others, so the usual number in flight is learned from those that follow.
        if (!quiet && samples < MEMORY && CHANGE * latency > nanos) {
            acceptLevelIfQuick(latency, level);
        }
        // One call after a pause must not pass for a wide spread.
        double capped = young && quiet ? latency : Math.min(latency, CHANGE * nanos * (1 + 2 * Math.sqrt(spread())));
        samples = quiet ? Math.min(memory, samples + 1) : samples;
        double share = quiet ? 1 / samples : BUSY_WEIGHT / memory;
        double change = share * (capped - nanos);
        usualLevel += share * (level - usualLevel);
        // By Little's law, longer calls mean more in flight.
        usualLevel *= young && samples > FEWEST ? Math.max(1, 1 + change / nanos) : 1;
        nanos += change;
        squares += share * (capped * capped - squares);
    }

    /** Whether so many in flight are far more than this endpoint usually has. */
    boolean isSurge(int level) {
        return isKnown() && level > CHANGE * (usualLevel + 1);
    }

    /** An answer within the baseline shows that so many in flight make no queue. */
    void acceptLevelIfQuick(double latency, int level) {
        usualLevel += latency < nanos ? (level - usualLevel) / FEWEST : 0;
    }

    /** The upstream has turned out to be slower or quicker by this factor. */
    void scale(double factor) {
        nanos *= factor;
        squares *= factor * factor;
        usualLevel *= factor;
    }
}
