package io.github.headgate.core.internal.capacity;

/** Measures the upstream while it works off the calls that were sent before the limit. It is then as busy as can be. */
final class DrainMeasurement {

    /** Calls sent with at most this share of the pile in flight would find a queue much shorter. */
    private static final double LIGHT_SHARE = 0.25;

    /** So many such calls, and a latency of this share of the pile's, show that there was no queue. */
    private static final int FEWEST_LIGHT = 8;

    private static final double UNCHANGED = 0.75;

    /** A shorter delay may be a queue that other gateways keep, and the search copes with it anyway. */
    private static final double LEAST_SLOWDOWN = 3.5;

    /** A slower upstream keeps the spread of its calls. A queue that long leaves much less than this share of it. */
    private static final double KEPT_SPREAD = 0.4;

    /** More spread than this comes from a mix of calls, which may have changed. */
    private static final double MOST_SPREAD = 0.3;

    private final int level;
    private final CongestionWatch.Alarm alarm;
    private final long start;
    private long firstAt;
    private long lastAt;
    private int answers;
    private double work;
    private double workSquares;
    private double latency;
    private double spread;
    private boolean callsLost;
    private boolean caughtUp;
    private int lightAnswers;
    private double lightSlowdowns;
    private double lightSteps;
    private double lastLight;

    DrainMeasurement(int level, CongestionWatch.Alarm alarm, long now) {
        this.level = level;
        this.alarm = alarm;
        start = now;
    }

    /** Measuring stops at the first loss, since the upstream then works on calls whose end the gateway never sees. */
    void add(CallResult answer, long now) {
        callsLost |= answer.isLost() && answers > 1;
        caughtUp |= answer.succeededUnderLimit();
        if (!answer.isLost() && !callsLost) {
            firstAt = answers++ == 0 ? now : firstAt;
            lastAt = now;
            work += answer.work();
            workSquares += answer.work() * answer.work();
            latency += answer.latency();
            spread += (answer.spread() - spread) * answer.work() / work;
        }
    }

    /**
     * Compares the calls that met few others with those of the pile. If latency is the same, the upstream has no queue
     * and is only slower, and the result is by what factor. Otherwise it is 0.
     */
    double falseAlarmSlowdown(CallResult answer, int limit) {
        // Any queue multiplies the latency of a cheap call, so only the dearer ones compare with the pile.
        if (answer.succeededUnderLimit()
                && 2 * answer.work() * work >= workSquares
                && answer.level() <= Math.max(LIGHT_SHARE * level, Math.min(limit, level / 2))) {
            double slowdown = answer.latency() / answer.work();
            // Half the squared step from one answer to the next gives a variance to which a trend adds little.
            lightSteps += lightAnswers++ == 0 ? 0 : Math.pow(slowdown - lastLight, 2) / 2;
            lightSlowdowns += slowdown;
            lastLight = slowdown;
        }
        if (callsLost || lightAnswers < FEWEST_LIGHT * Math.max(1, 4 * spread) || slowdown() < LEAST_SLOWDOWN) {
            return 0;
        }
        double light = lightSlowdowns / lightAnswers;
        if (lightSteps / lightAnswers / (light * light) < KEPT_SPREAD * Math.min(MOST_SPREAD, spread)) {
            return 0;
        }
        // Latency that has risen further is a queue that others are filling.
        return light > UNCHANGED * slowdown() && UNCHANGED * UNCHANGED * light < slowdown() ? light : 0;
    }

    boolean isMostlyUndrained(int earlier) {
        return !alarm.bypassed() && 2 * earlier > level;
    }

    /** Lost calls still occupy the upstream, so one that was sent under the limit must have got through. */
    boolean isOver(int earlier, int limit, double patience, long now) {
        return caughtUp && (2 * earlier <= limit || (double) (now - start) > patience);
    }

    /** Counted from the first answer, so that a pause of the upstream is not taken for a lack of workers. */
    double workers() {
        return answers == 0 ? 0 : work / Math.max((double) (lastAt - firstAt), work / answers);
    }

    double spread() {
        return spread;
    }

    /** The answers' mean latency as a multiple of their baselines. */
    double slowdown() {
        return answers == 0 ? 0 : latency / work;
    }

    boolean hasLostCalls() {
        return callsLost;
    }

    /**
     * The throughput that a cut must keep. Some of the work that ended in the drain was done before it, so the time
     * that raised the alarm is included.
     */
    Measurement measurement() {
        double throughput = Math.min(workers(), (work + alarm.work()) / ((double) (lastAt - start) + alarm.nanos()));
        return new Measurement(level, level / throughput, Math.sqrt((1 + spread) / answers), spread, 0, true, false);
    }
}
