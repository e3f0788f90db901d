package io.github.headgate.benchmarks.overload.simulation;

/** Counts values in bins 1% wide. Anything under a thousandth counts as 0. */
final class Histogram {

    private static final double BIN = Math.log(1.01);
    private static final double LEAST = 1e-3;

    private final long[] bins = new long[2500];
    private long count;

    void add(double value) {
        count++;
        bins[value < LEAST ? 0 : (int) Math.min(bins.length - 1, Math.log(value / LEAST) / BIN)]++;
    }

    long count() {
        return count;
    }

    double quantile(double share) {
        long above = (long) ((1 - share) * (double) count);
        int bin = bins.length - 1;
        while (bin > 0 && bins[bin] <= above) {
            above -= bins[bin--];
        }
        return bin == 0 ? 0 : LEAST * Math.exp((bin + 0.5) * BIN);
    }
}
