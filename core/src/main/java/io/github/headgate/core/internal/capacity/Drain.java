package io.github.headgate.core.internal.capacity;

/** Measures the upstream while it works off the calls that were sent before the limit. */
final class Drain {

    /** The slowest calls may take very long, so the drain is over when this share is left. */
    private static final double LEFT_AT_END = 0.25;

    private final int earlierAtStart;
    private final int level;
    private final long start;
    private long firstSuccessAt;
    private long lastSuccessAt;
    private int successes;
    private double work;
    private double latency;
    private boolean caughtUp;

    Drain(int earlier, int counted, long now) {
        earlierAtStart = earlier;
        level = earlier + counted;
        start = now;
    }

    void add(Answer answer, long now) {
        if (answer.work() > 0) {
            firstSuccessAt = successes++ == 0 ? now : firstSuccessAt;
            lastSuccessAt = now;
            work += answer.work();
            latency += answer.latency();
            caughtUp |= answer.level() > 0;
        }
    }

    boolean isMostlyUndrained(int earlier) {
        return 2 * earlier > earlierAtStart;
    }

    /** Calls that were abandoned still occupy the upstream, so a call sent under the limit must have got through. */
    boolean isOver(int earlier, double patience, long now) {
        return caughtUp && (earlier <= LEFT_AT_END * earlierAtStart || (double) (now - start) > patience);
    }

    /** Counted from the first success, so that a pause of the upstream is not taken for a lack of capacity. */
    double throughput() {
        return successes == 0 ? 0 : work / Math.max((double) (lastSuccessAt - firstSuccessAt), work / successes);
    }

    /** The mean latency of the successes, as a multiple of their baselines. */
    double slowdown() {
        return latency / work;
    }

    Measurement measurement() {
        double throughput = throughput();
        return new Measurement(level, level / throughput, 1 / Math.sqrt(successes), 0, true);
    }
}
