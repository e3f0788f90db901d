package io.github.headgate.core.internal.capacity;

/** Gathers answers into a {@link Measurement}. A <i>round</i> is the time in which the calls in flight are replaced. */
final class MeasurementWindow {

    /** Fewer answers say nothing of their own spread. */
    private static final int FEWEST = 16;

    /** After a change of the limit, answers met the old load for about so many rounds. */
    private static final double SETTLING_ROUNDS = 0.7;

    /** The answers' latencies must add up to the time spent in flight, to within this share. */
    private static final double BALANCE = 0.15;

    /** Calls that end with no outcome keep a window from ever balancing, so after so many rounds it need not. */
    private static final double LONGEST_UNBALANCED = 8;

    /** With this share of calls taking the last place, the limit is what holds throughput back. */
    private static final double SATURATED_SHARE = 0.3;

    /** A wait as long as the work leaves a quarter of the spread, and chance seldom leaves less than this share. */
    private static final double QUEUED_SPREAD_SHARE = 0.55;

    /** Calls that all take about the same time have no spread to tell a queue by. */
    private static final double LEAST_SPREAD = 0.05;

    /** From this spread on, throughput is counted directly; see {@link #measurement}. */
    private static final double WIDE_SPREAD = 0.5;

    /** A window in which nothing succeeded has this slowdown, so that its throughput is next to nothing. */
    private static final double STALLED = 1e6;

    /** Time in flight beyond this multiple of the latencies was spent by calls that ended with no outcome. */
    private static final double MOST_CORRECTION = 1.5;

    private int toSkip;
    private boolean open;
    private long start;
    private double elapsed;
    private double rounds;
    private int count;
    private int filled;
    private double timeInFlight;
    private double work;
    private double workVariance;
    private double latency;
    private double patience;
    private double workSquares;
    private double latencySquares;
    private double products;

    /** With {@code toSkip} above 0, it first passes over so many answers and lets the load settle. */
    MeasurementWindow(int toSkip, long now) {
        this.toSkip = toSkip;
        open = toSkip == 0;
        start = now;
    }

    void add(CallResult answer, Load load) {
        double age = (double) (load.now() - start);
        if (!open) {
            toSkip = Math.max(0, toSkip - 1);
            open = toSkip == 0 && age >= SETTLING_ROUNDS * load.roundNanos();
            start = open ? load.now() : start;
            return;
        }
        timeInFlight += Math.max(1, load.inFlight()) * (age - elapsed);
        elapsed = age;
        rounds = elapsed / load.roundNanos();
        count++;
        filled += answer.filledLimit() ? 1 : 0;
        work += answer.work();
        workVariance += answer.spread() * answer.work() * answer.work();
        latency += answer.latency();
        patience += answer.patience();
        workSquares += answer.work() * answer.work();
        latencySquares += answer.latency() * answer.latency();
        products += answer.work() * answer.latency();
    }

    int count() {
        return count;
    }

    double rounds() {
        return rounds;
    }

    /** Little's law holds only if the answers are a fair sample, and one that lacks the slow calls does not balance. */
    boolean isUsable() {
        boolean balanced = Math.abs(latency / timeInFlight - 1) <= BALANCE;
        return count >= FEWEST && rounds >= 1 && (balanced || rounds >= LONGEST_UNBALANCED);
    }

    Measurement measurement() {
        double level = timeInFlight / elapsed;
        boolean saturated = filled > SATURATED_SHARE * count;
        if (work == 0) {
            return new Measurement(level, STALLED, 1.0 / count, 0, latency / patience, saturated, false);
        }
        double slowdown = latency / work;
        double spread = workVariance / workSquares;
        double residuals = Math.max(0, latencySquares - 2 * slowdown * products + slowdown * slowdown * workSquares);
        boolean looksQueued =
                spread > LEAST_SPREAD && residuals / latencySquares < QUEUED_SPREAD_SHARE * spread / (1 + spread);
        // A queue makes latencies look alike, but throughput still varies as much as the work does.
        double error = Math.sqrt(Math.max(residuals / (latency * latency), workVariance / (work * work)));
        // Calls that are alike end in waves, so their latency is steadier than their count. With a wide spread it is
        // the other way round: the slowest are still out, and only the time in flight includes them.
        double correction =
                Math.pow(Math.min(MOST_CORRECTION, timeInFlight / latency), Math.min(1, spread / WIDE_SPREAD));
        return new Measurement(level, slowdown * correction, error, spread, latency / patience, saturated, looksQueued);
    }
}
