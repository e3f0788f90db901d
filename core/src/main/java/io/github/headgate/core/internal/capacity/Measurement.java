package io.github.headgate.core.internal.capacity;

/** What the upstream does under one limit, summed up from its answers. */
final class Measurement {

    /** With this share of calls taking the last place, the limit is what holds throughput back. */
    private static final double SATURATED_SHARE = 0.3;

    /** A wait as long as the work leaves a quarter of the spread, and chance seldom leaves less than this share. */
    private static final double QUEUED_SPREAD_SHARE = 0.5;

    /** Calls that all take about the same time have no spread to tell a queue by. */
    private static final double LEAST_SPREAD = 0.15;

    private int count;
    private int filled;
    private double levels;
    private double patience;
    private double work;
    private double workVariance;
    private double workSquares;
    private double latency;
    private double latencySquares;
    private double products;

    void add(Answer answer) {
        count++;
        filled += answer.filledLimit() ? 1 : 0;
        levels += answer.level();
        patience += answer.patience();
        work += answer.work();
        workVariance += answer.spread() * answer.work() * answer.work();
        workSquares += answer.work() * answer.work();
        latency += answer.latency();
        latencySquares += answer.latency() * answer.latency();
        products += answer.work() * answer.latency();
    }

    int count() {
        return count;
    }

    /** The sum of the answers' baselines. */
    double work() {
        return work;
    }

    /** The mean number in flight. */
    double level() {
        return levels / count;
    }

    /** Latency as a multiple of the endpoints' baselines. */
    double slowdown() {
        return latency / Math.max(1, work);
    }

    /** By Little's law. The unit is one worker at the baselines' speed, so that any two mixes of calls compare. */
    double throughput() {
        return level() / slowdown();
    }

    /** The endpoints' {@link Baseline#spread}. */
    double spread() {
        return workVariance / Math.max(1, workSquares);
    }

    /** The relative standard error. A queue makes latencies look alike, but throughput still varies as the work does. */
    double error() {
        return Math.sqrt(Math.max(residuals() / (latency * latency), workVariance / Math.max(1, work * work)));
    }

    /** A queue adds the same wait to quick and slow calls, whoever fills it. A slower upstream stretches them all. */
    boolean looksQueued() {
        return spread() > LEAST_SPREAD
                && residuals() / latencySquares < QUEUED_SPREAD_SHARE * spread() / (1 + spread());
    }

    private double residuals() {
        double slowdown = slowdown();
        return Math.max(0, latencySquares - 2 * slowdown * products + slowdown * slowdown * workSquares);
    }

    double shareOfPatience() {
        return latency / patience;
    }

    boolean isSaturated() {
        return filled > SATURATED_SHARE * count;
    }
}
