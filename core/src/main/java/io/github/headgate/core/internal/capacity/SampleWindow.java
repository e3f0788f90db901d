package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.law.Sample;
import io.github.headgate.core.signal.Outcome;

/** The outcomes and the refusals since the capacity law last decided. */
final class SampleWindow {

    /** Added to every latency, so that the jitter of a very quick upstream is not taken for a queue. */
    static final double JITTER_NANOS = 1e6;

    private static final long SHORTEST_NANOS = 25_000_000;
    private static final int FEWEST_OUTCOMES = 8;
    private static final int FEWEST_FOR_PRECISION = 32;

    private static final double NOTABLE_SHEDDING = 0.01;

    private final MeanAndVariance latency = new MeanAndVariance();
    private final MeanAndVariance logLatency = new MeanAndVariance();
    private final MeanAndVariance level = new MeanAndVariance();
    private final MeanAndVariance quickErrorLevel = new MeanAndVariance();
    private final MeanAndVariance spare = new MeanAndVariance();
    private long successes;
    private long lateErrors;
    private int peak;

    private long start;
    private long outcomesToSkip;
    private double pauseNanos;

    /** The window opens only after so many outcomes and so much time. */
    void delay(long outcomes, long now, double nanos) {
        outcomesToSkip = outcomes;
        start = now;
        pauseNanos = nanos;
    }

    /** An error that took longer than {@code lateNanos} counts as a latency; a quick one says nothing of a queue. */
    void add(Sample sample, double lateNanos, long now) {
        if (outcomes() == 0) {
            if (outcomesToSkip-- > 0 || (pauseNanos > 0 && now - start < pauseNanos)) {
                return;
            }
            start = now;
        }
        peak = Math.max(peak, sample.level());
        double nanos = (double) Math.max(0, sample.latencyNanos()) + JITTER_NANOS;
        if (sample.outcome() == Outcome.SUCCESS) {
            successes++;
        } else if (nanos > lateNanos) {
            lateErrors++;
        } else {
            quickErrorLevel.add(sample.level());
            return;
        }
        latency.add(nanos);
        logLatency.add(Math.log(nanos));
        level.add(sample.level());
    }

    void addShed(int sparePlaces) {
        if (outcomes() > 0) {
            spare.add(sparePlaces);
        }
    }

    /** Whether there is enough to act on something obvious. */
    boolean isUsable(long now) {
        long age = now - start;
        boolean enough = successes == 0
                ? outcomes() >= FEWEST_OUTCOMES + 2L * level.mean()
                : latency.count() >= FEWEST_OUTCOMES && (latency.count() >= level.mean() || age >= 8 * latency.mean());
        return enough && age >= SHORTEST_NANOS && (age >= latency.mean() || lateErrors > successes);
    }

    /** Whether slow calls have had time to show, and the mean logarithm is known to within {@code error}. */
    boolean isPrecise(long now, double error, double memoryNanos) {
        long age = now - start;
        boolean known = logLatency.uncertainty() <= error * error || age >= 50 * latency.mean();
        return known && latency.count() >= FEWEST_FOR_PRECISION && age >= memoryNanos;
    }

    boolean isFailing() {
        return successes == 0 || lateErrors > successes;
    }

    LatencyStats reading() {
        double mean = latency.mean();
        return new LatencyStats(
                (double) latency.count(),
                level.mean(),
                mean,
                latency.variance() / (mean * mean),
                logLatency.mean(),
                logLatency.variance());
    }

    boolean isShedding() {
        return shedShare() > NOTABLE_SHEDDING;
    }

    double shedShare() {
        return (double) spare.count() / (double) (spare.count() + outcomes());
    }

    /** The mean number of places that stood empty when a request was shed. */
    double spare() {
        return spare.mean();
    }

    int peak() {
        return peak;
    }

    /**
     * The number in flight at which the upstream turns requests away, or 0. Errors that come whatever the load meet
     * the same numbers in flight as successes do, and so do not count.
     */
    int refusalLevel(double toleratedShare) {
        double noise = Math.sqrt(quickErrorLevel.uncertainty() + level.uncertainty());
        boolean refusing = quickErrorLevel.count() >= Math.max(FEWEST_OUTCOMES, toleratedShare * (double) outcomes())
                && quickErrorLevel.mean() - level.mean() > 4 * noise;
        return refusing ? (int) Math.round(quickErrorLevel.mean()) : 0;
    }

    private long outcomes() {
        return latency.count() + quickErrorLevel.count();
    }
}
