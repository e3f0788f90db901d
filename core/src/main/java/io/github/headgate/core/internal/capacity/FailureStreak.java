package io.github.headgate.core.internal.capacity;

/**
 * The failures in a row of one endpoint or one client. A group of which nothing succeeds while others do is cut down to a few calls at
 * a time, until one succeeds or the failures stop.
 *
 * <p>Each call has a <i>partner</i>: the client in an endpoint's streak, and the endpoint in a client's. A streak with
 * only one partner may be that partner's fault, and so holds nothing against calls with another.
 */
final class FailureStreak {

    /** A group that fails half its calls reaches this once in a billion. */
    private static final int LENGTH = 30;

    /** So many successes of other groups show that the upstream as a whole is well. */
    private static final int OTHER_SUCCESSES = 8;

    /** Calls that have lasted this many times as long as the last failure are no longer failing as it did. */
    private static final int LAPSE = 2;

    private int failures;
    private int trials;
    private long firstPartner;
    private boolean severalPartners;
    private long successesAtStart;
    private boolean othersSucceed;
    private long lapsesAt;

    /** The two counts are of every group's successes: when this call was sent, and now. */
    void add(boolean success, long partner, double latency, long successesBefore, long successesNow, long now) {
        if (success) {
            failures = 0;
            return;
        }
        if (failures == 0) {
            successesAtStart = successesNow;
            firstPartner = partner;
            severalPartners = false;
        }
        failures = Math.min(LENGTH, failures + 1);
        severalPartners |= partner != firstPartner;
        othersSucceed = successesBefore - successesAtStart >= OTHER_SUCCESSES;
        lapsesAt = now + (long) (LAPSE * latency);
    }

    boolean isLong() {
        return failures == LENGTH;
    }

    boolean isActive(long now) {
        return isLong() && othersSucceed && now - lapsesAt < 0;
    }

    /** Whether a call with this partner will probably fail, though the upstream is well. */
    boolean isOwnFault(long partner) {
        return isLong() && othersSucceed && covers(partner);
    }

    /** Calls from before the streak are no trials: they may hang for long after the group has recovered. */
    boolean cutsOff(long partner, int mostTrials, long now) {
        return isActive(now) && covers(partner) && trials >= mostTrials;
    }

    /** Returns whether the call is a trial, which {@link #onTrialEnd} must follow. */
    boolean onSent(long now) {
        boolean trial = isActive(now);
        trials += trial ? 1 : 0;
        return trial;
    }

    void onTrialEnd() {
        trials--;
    }

    private boolean covers(long partner) {
        return severalPartners || partner == firstPartner;
    }

    static String reason() {
        return "its last " + LENGTH + " calls failed";
    }
}
