package io.github.headgate.core.internal.concurrency;

/**
 * Tells a burst, which the wait queue should absorb, from lasting overload, which it cannot.
 *
 * <p>The queue serves the oldest first, which gives a burst the shortest worst wait. It turns to the newest while it
 * grows quickly, has grown for long, or holds more than it can clear in time: the oldest may then be late whatever is
 * done. If it has grown for long and the limit is known to be right, most of the excess is refused at once.
 */
final class Backlog {

    /** Growth is judged after each such share of the longest wait. */
    private static final double CHECK_SHARE = 0.3;

    /** The first judgement holds the burst itself, so only a later one can find lasting growth. */
    private static final int FEWEST_CHECKS = 2;

    /** Callers that each send their next call after an answer move the queue's length by about this much. */
    private static final int CHANCE_GROWTH = 2;

    /** Two arrivals for each completion. Passing over the oldest then delays none of them beyond the worst wait. */
    private static final double QUICK_GROWTH = 0.67;

    /** The share of arrivals among arrivals and completions follows within about so many of them. */
    private static final double RECENT_EVENTS = 32;

    /** Shedding ends after so many longest waits with no refusal. Near capacity, refusals come in spells. */
    private static final double CALM_WAITS = 3;

    /**
     * Or after so many calls' time, so that a long wait does not keep it up from one pause of the upstream to the next.
     */
    private static final double CALM_BASELINES = 100;

    private long since;
    private boolean moving;
    private long completed;
    private long checkedAt;
    private int checks;
    private int growth;
    private double arrivalShare;
    private boolean automatic;
    private boolean grownForLong;
    private boolean tooLong;
    private boolean shedding;
    private long calmAt;

    /**
     * A call has found no room. Returns whether shedding begins with it.
     *
     * @param automaticWait false for a wait that the operator stated, which is cut short only if it is not enough
     */
    boolean onArrival(int waiting, long maxWait, boolean automaticWait, boolean limitKnown, long now) {
        shedding = isShedding(now);
        automatic = automaticWait;
        if (waiting == 0) {
            moving = false;
            arrivalShare = 0.5;
        }
        // The clocks start with the first completion, so that a pause of the upstream is not taken for its pace.
        if (!moving) {
            since = now;
            checkedAt = now;
            completed = 0;
            checks = 0;
            growth = 0;
            grownForLong = false;
        }
        count(1);
        tooLong = (double) waiting * (double) (now - since) > (double) maxWait * (double) (Math.max(0, completed) + 1);
        if ((double) (now - checkedAt) >= CHECK_SHARE * (double) maxWait) {
            grownForLong = ++checks >= FEWEST_CHECKS && growth > CHANCE_GROWTH && (automatic || tooLong);
            checkedAt = now;
            growth = 0;
        }
        if (shedding || !grownForLong || !limitKnown) {
            return false;
        }
        shedding = true;
        onRefusal(maxWait, 0, now);
        return true;
    }

    /** A call has been let past the waiters, so its completion will make no room for them. */
    void onOvertaking() {
        completed--;
        count(1);
    }

    void onCompletion() {
        moving = true;
        completed++;
        count(-1);
    }

    private void count(int change) {
        growth += change;
        arrivalShare += ((change > 0 ? 1 : 0) - arrivalShare) / RECENT_EVENTS;
    }

    /** {@code baseline} is the call's latency with no queue, or 0 if that is not known. */
    void onRefusal(long maxWait, long baseline, long now) {
        double calm = CALM_WAITS * (double) maxWait;
        calmAt = now + (long) (baseline > 0 ? Math.min(calm, CALM_BASELINES * (double) baseline) : calm);
    }

    boolean isShedding(long now) {
        return shedding && now - calmAt < 0;
    }

    boolean servesNewestFirst() {
        return !shedding && (tooLong || grownForLong || (automatic && arrivalShare > QUICK_GROWTH));
    }
}
