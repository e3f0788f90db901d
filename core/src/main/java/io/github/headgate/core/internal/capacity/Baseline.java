package io.github.headgate.core.internal.capacity;

/** One endpoint's mean latency with no queue. */
final class Baseline {

    /** Fewer successes say too little to judge others by. */
    private static final int FEWEST = 4;

    /** The first calls that were sent met no queue, even in a start under overload. */
    private static final int FIRST_CALLS = 24;

    /** A call that met up to this multiple of the usual number in flight probably met no queue either. */
    private static final double QUIET_LOAD = 1.5;

    /** Such calls are averaged over so many latencies, and at least {@link #FEWEST_REMEMBERED} calls. */
    private static final double MEMORY = 32;

    private static final double FEWEST_REMEMBERED = 256;

    /** Other calls weigh so much less, so that a queue which grows slowly cannot drag the baseline along. */
    private static final double BUSY_WEIGHT = 1.0 / 16;

    private double nanos;
    private double samples;
    private long firstSuccess;

    boolean isKnown() {
        return samples >= FEWEST;
    }

    double nanos() {
        return nanos;
    }

    /** Adds the success of the endpoint's call with this number, which met {@code level} others in flight. */
    void add(double latency, long number, int level, double usualLevel) {
        if (samples == 0) {
            firstSuccess = number;
        }
        double memory = Math.max(FEWEST_REMEMBERED, MEMORY * level);
        boolean first = number < firstSuccess + FIRST_CALLS;
        if (!isKnown() || first || level <= QUIET_LOAD * usualLevel + 1) {
            samples = Math.min(memory, samples + 1);
            nanos += (latency - nanos) / samples;
        } else {
            nanos += BUSY_WEIGHT * (latency - nanos) / memory;
        }
    }

    void raiseTo(double latency) {
        nanos = Math.max(nanos, latency);
    }
}
