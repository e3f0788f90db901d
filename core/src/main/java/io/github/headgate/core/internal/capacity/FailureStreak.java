package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.signal.Outcome;

/**
 * The failures in a row of one endpoint or one client. A group of which nothing succeeds is cut down to a few calls at
 * a time, until one succeeds or the failures stop.
 */
final class FailureStreak {

    /** A group that fails half its calls reaches this once in a billion. */
    private static final int LENGTH = 30;

    /** Enough to notice a recovery at once. */
    private static final int TRIAL_CALLS = 8;

    /** Quicker failures hold so little that they are worth limiting only while they crowd out other calls. */
    private static final double SLOW_NANOS = 1e9;

    /** Calls that have lasted this many times as long as the last failure are no longer failing as it did. */
    private static final int LAPSE = 2;

    private int failures;
    private long successesAtStart;
    private boolean harmful;
    private long lapsesAt;

    /** {@code allSuccesses} counts the successes of every group so far. */
    void add(Outcome outcome, double latency, long allSuccesses, long now) {
        if (outcome == Outcome.SUCCESS) {
            failures = 0;
            return;
        }
        if (failures == 0) {
            successesAtStart = allSuccesses;
        }
        failures = Math.min(LENGTH, failures + 1);
        harmful = latency >= SLOW_NANOS || allSuccesses > successesAtStart;
        lapsesAt = now + (long) (LAPSE * latency);
    }

    boolean isLong() {
        return failures == LENGTH;
    }

    boolean isActive(long now) {
        return isLong() && harmful && now - lapsesAt < 0;
    }

    boolean cutsOff(int inFlight, int minLimit, long now) {
        return isActive(now) && inFlight >= Math.max(TRIAL_CALLS, minLimit);
    }

    static String reason() {
        return "its last " + LENGTH + " calls failed";
    }
}
