package io.github.headgate.core.internal.capacity;

/**
 * What the upstream did with a certain number of calls in flight.
 *
 * @param level the mean number in flight
 * @param slowdown latency as a multiple of the endpoints' baselines
 * @param error the relative standard error of the slowdown
 * @param patienceUsed latency as a share of the callers' patience
 * @param saturated whether demand kept the limit filled
 */
record Measurement(double level, double slowdown, double error, double patienceUsed, boolean saturated) {

    /** By Little's law. The unit is the work of one call in flight at its baseline, so any mix of calls compares. */
    double throughput() {
        return level / slowdown;
    }

    /** The logarithm of the ratio of throughputs; 0.1 is about 10% more than the other. */
    double gainOver(Measurement other) {
        return Math.log(throughput() / other.throughput());
    }

    /** The standard error of {@link #gainOver}. */
    double noise(Measurement other) {
        return Math.hypot(error, other.error);
    }
}
