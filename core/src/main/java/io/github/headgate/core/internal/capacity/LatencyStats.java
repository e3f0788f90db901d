package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.signal.Figures;

/**
 * What a stretch of calls says about the upstream's latency.
 *
 * <p>The mean says how long a queue is. Whether there is one is judged by logarithms, which a few very slow calls
 * hardly move and which a wait added to the quick calls moves a lot.
 *
 * @param level the mean number in flight that the calls met
 * @param variance of the latency, over the square of its mean
 */
record LatencyStats(double count, double level, double mean, double variance, double logMean, double logVariance) {

    /** How much slower this is, as a logarithm; negative if it is quicker. */
    double above(LatencyStats other) {
        return logMean - other.logMean;
    }

    /** The standard error of {@link #above}. */
    double noise(LatencyStats other) {
        return Math.sqrt(logVariance / count + other.logVariance / other.count);
    }

    /** A few calls that happen to hold no slow one look narrow, so the other is not believed to be the narrower. */
    boolean isSlowerThan(LatencyStats other) {
        double chance = Math.sqrt(logVariance / count + Math.max(logVariance, other.logVariance) / other.count);
        return above(other) > Math.max(0.15, 2 * chance);
    }

    /** Whether quick and slow calls lie further apart here, by more than chance. */
    boolean isWiderThan(LatencyStats other) {
        double chance = Math.sqrt(2 / count + 2 / other.count);
        return logVariance > Math.exp(Math.max(0.25, 3 * chance)) * other.logVariance;
    }

    /** Stricter than neither being slower: a queue that others steer is seldom this still. */
    boolean matches(LatencyStats other) {
        return Math.abs(above(other)) < Math.max(0.04, 2 * noise(other));
    }

    String shown() {
        return Figures.time(mean - SampleWindow.JITTER_NANOS);
    }

    /** The latency of the call that holds an average place in flight: how long a change takes to show in full. */
    double memory() {
        return mean * (1 + variance);
    }

    LatencyStats pooledWith(LatencyStats other) {
        double weight = other.count / (count + other.count);
        return new LatencyStats(
                count + other.count,
                level + weight * (other.level - level),
                mean + weight * (other.mean - mean),
                variance + weight * (other.variance - variance),
                logMean + weight * (other.logMean - logMean),
                logVariance + weight * (other.logVariance - logVariance));
    }
}
