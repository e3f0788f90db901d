package io.github.headgate.core.internal.capacity;

/** Readings of so many calls that chance plays no part. */
final class Readings {
    private Readings() {}

    static LatencyStats of(double level, double millis, double logVariance) {
        return new LatencyStats(1e6, level, millis * 1e6, 0, Math.log(millis * 1e6), logVariance);
    }
}
