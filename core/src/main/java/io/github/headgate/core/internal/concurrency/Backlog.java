package io.github.headgate.core.internal.concurrency;

/**
 * Tells a burst, which the wait queue should absorb, from lasting overload, which it cannot.
 *
 * <p>The queue starts by serving the oldest first. It turns to the newest once it holds more than it can clear within
 * the longest wait, or has been growing for that long: the oldest will then be late whatever is done. If it is still
 * growing and the limit is known to be right, the overload is lasting, and most of the excess is refused at once.
 */
final class Backlog {

    /** Growth is judged so many times in each longest wait. The first judgement holds the burst itself. */
    private static final int CHECKS = 2;

    /** Callers that each send their next call after an answer move the queue's length by about this much. */
    private static final int CHANCE_GROWTH = 2;

    /** Shedding ends after so many longest waits with no refusal. Near capacity, refusals come in spells. */
    private static final int CALM_WAITS = 4;

    private long since;
    private long completed;
    private long checkedAt;
    private int checks;
    private int growth;
    private boolean growing;
    private boolean tooLong;
    private boolean shedding;
    private long calmAt;

    /**
     * A call has found no room. Returns whether shedding begins with it.
     *
     * @param automatic false for a wait that the operator stated, which is cut short only if it would not be enough
     */
    boolean onArrival(int waiting, long maxWait, boolean automatic, boolean limitKnown, long now) {
        shedding = isShedding(now);
        if (waiting == 0) {
            since = now;
            checkedAt = now;
            completed = 0;
            checks = 0;
            growth = 0;
            growing = false;
        }
        growth++;
        tooLong = (double) waiting * (double) (now - since) > (double) maxWait * (double) (completed + 1);
        if (now - checkedAt >= maxWait / CHECKS) {
            growing = ++checks >= CHECKS && growth > CHANCE_GROWTH && (automatic || tooLong);
            checkedAt = now;
            growth = 0;
        }
        if (shedding || !growing || !limitKnown) {
            return false;
        }
        shedding = true;
        onRefusal(maxWait, now);
        return true;
    }

    void onCompletion() {
        completed++;
        growth--;
    }

    void onRefusal(long maxWait, long now) {
        calmAt = now + CALM_WAITS * maxWait;
    }

    boolean isShedding(long now) {
        return shedding && now - calmAt < 0;
    }

    boolean servesNewestFirst() {
        return !shedding && (tooLong || growing);
    }
}
