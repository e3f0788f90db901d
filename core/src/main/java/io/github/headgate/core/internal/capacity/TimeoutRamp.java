package io.github.headgate.core.internal.capacity;

/**
 * Finds a queue that only some of an endpoint's calls join. Cache hits stay prompt, and so hide it from the {@link
 * CongestionDetector}.
 *
 * <p>The sign is that the delayed successes grew nearly as late as callers wait, and then gave way to lost calls. Calls
 * that merely hang have no such ramp, and calls that are merely slow go on succeeding.
 */
final class TimeoutRamp {

    /** So many calls are lost in a row, and the delay of successes is averaged over about so many. */
    private static final int CALLS = 16;

    /** The successes' delay must have reached this share of the lost calls'. */
    private static final double NEARLY = 0.7;

    private double delayNanos;
    private int lostInARow;

    void onDelayedSuccess(double latency) {
        delayNanos += (latency - delayNanos) / CALLS;
        lostInARow = 0;
    }

    void onLost(double latency) {
        lostInARow = delayNanos >= NEARLY * latency ? lostInARow + 1 : 0;
    }

    boolean isComplete() {
        return lostInARow >= CALLS;
    }

    void restart() {
        delayNanos = 0;
        lostInARow = 0;
    }
}
