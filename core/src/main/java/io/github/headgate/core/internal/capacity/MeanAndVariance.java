package io.github.headgate.core.internal.capacity;

/** The mean and the spread of a series. Both are 0 for an empty one. */
final class MeanAndVariance {

    private long count;
    private double mean;
    private double squares;

    void add(double value) {
        count++;
        double step = value - mean;
        mean += step / (double) count;
        squares += step * (value - mean);
    }

    long count() {
        return count;
    }

    double mean() {
        return mean;
    }

    double variance() {
        return count < 2 ? 0 : squares / (double) (count - 1);
    }

    /** The square of the mean's standard error. */
    double uncertainty() {
        return variance() / (double) Math.max(1, count);
    }
}
