package io.github.headgate.core.internal.capacity;

/** When the next {@link Probe} is due. Experiments cost work, so a queue that is understood gets few. */
final class ProbeSchedule {

    private static final int CALM_WINDOWS = 8;
    private static final int SHORTEST_REST = 8;
    private static final int LONGEST_REST = 48;

    /** The limit at which the last experiment explained latency; 0 once that no longer says anything. */
    private double explainedAt;

    private int calmWindows;
    private int rest = SHORTEST_REST / 2;
    private long since;
    private double restNanos;

    boolean knowsQueue() {
        return explainedAt > 0;
    }

    void onCalm(double level) {
        if (++calmWindows >= CALM_WINDOWS || level > 1.5 * explainedAt) {
            explainedAt = 0;
        }
    }

    void onQueue() {
        calmWindows = 0;
    }

    void forget() {
        explainedAt = 0;
    }

    boolean explains(double target) {
        return knowsQueue() && target >= explainedAt / 2;
    }

    boolean isDue(double target, long now) {
        return !explains(target) || now - since >= restNanos;
    }

    void begin(long now) {
        since = now;
    }

    /** The rest is a multiple of the experiment's length, and doubles each time that the baseline holds. */
    void end(boolean baselineHeld, double limit, long now) {
        rest = baselineHeld ? Math.min(LONGEST_REST, 2 * rest) : SHORTEST_REST;
        restNanos = rest * (double) (now - since);
        since = now;
        explainedAt = limit;
    }
}
