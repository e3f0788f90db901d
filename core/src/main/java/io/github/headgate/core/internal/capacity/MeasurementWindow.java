package io.github.headgate.core.internal.capacity;

/** Gathers answers into a {@link Measurement}. */
final class MeasurementWindow {

    /** Fewer answers say nothing of their own spread. */
    private static final int FEWEST = 16;

    /** A window in which nothing succeeded has this slowdown, so that its throughput is next to nothing. */
    private static final double STALLED = 1e6;

    private int toSkip;
    private int count;
    private int filled;
    private double levels;
    private double work;
    private double latency;
    private double patience;
    private double workSquares;
    private double latencySquares;
    private double products;

    /** Passes over the first answers, which met the load before the last change. */
    MeasurementWindow(int toSkip) {
        this.toSkip = toSkip;
    }

    void add(Answer answer) {
        if (toSkip > 0) {
            toSkip--;
            return;
        }
        count++;
        filled += answer.filledLimit() ? 1 : 0;
        levels += answer.level();
        work += answer.work();
        latency += answer.latency();
        patience += answer.patience();
        workSquares += answer.work() * answer.work();
        latencySquares += answer.latency() * answer.latency();
        products += answer.work() * answer.latency();
    }

    int count() {
        return count;
    }

    /** How many times the calls in flight have been replaced. */
    double rounds() {
        return count * (double) count / levels;
    }

    boolean isUsable() {
        return count >= FEWEST && rounds() >= 1;
    }

    Measurement measurement() {
        double slowdown = Math.min(STALLED, latency / work);
        double residuals = latencySquares - 2 * slowdown * products + slowdown * slowdown * workSquares;
        double error = Math.sqrt(Math.max(0, residuals)) / latency;
        return new Measurement(levels / count, slowdown, error, latency / patience, 2 * filled > count);
    }
}
