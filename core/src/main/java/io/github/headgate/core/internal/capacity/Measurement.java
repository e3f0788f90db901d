package io.github.headgate.core.internal.capacity;

/**
 * What the upstream did with a certain number of calls in flight.
 *
 * @param level the mean number in flight
 * @param slowdown latency as a multiple of the endpoints' baselines
 * @param error the relative standard error of the slowdown
 * @param spread the endpoints' {@link Baseline#spread}
 * @param patienceUsed latency as a share of the callers' patience
 * @param saturated whether demand kept the limit filled
 * @param looksQueued whether quick and slow calls lie much closer together than with no queue. A queue adds the same
 *     wait to all, whoever fills it; an upstream that is merely slower stretches them all
 */
record Measurement(
        double level,
        double slowdown,
        double error,
        double spread,
        double patienceUsed,
        boolean saturated,
        boolean looksQueued) {

    /** By Little's law. The unit is one worker at the baselines' speed, so that any two mixes of calls compare. */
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
