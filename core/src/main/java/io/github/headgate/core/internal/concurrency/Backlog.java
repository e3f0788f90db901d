package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.traffic.WaitTimes;

/**
 * Tells a burst, which the wait queue should absorb, from lasting overload, which it cannot.
 *
 * <p>The queue serves the oldest first, as the upstream would with no limit. It turns to the newest when that would
 * make every call late. Those are then served at once, and the others keep their chance until their time is up. Only
 * when the queue has grown for long, and the limit is known to be right, is most of the excess refused at once.
 */
final class Backlog {

    /** Growth is judged over so many arrivals and completions, or over an eighth of a longer queue. */
    private static final double RECENT_EVENTS = 32;

    /** Shedding ends after this share of the time that led to it. Near capacity, refusals come in spells. */
    private static final double CALM_SHARE = 0.2;

    private WaitTimes times = WaitTimes.stated(0);
    private long since;

    /** The pace is timed from the first completion, so that a pause of the upstream does not count. */
    private long movingSince;

    private long completed;
    private double arrivalShare;
    private double nanosToClear;
    private boolean shedding;
    private long calmAt;

    /** A call has found no room. Returns whether shedding begins with it. */
    boolean onArrival(int waiting, WaitTimes latest, boolean limitKnown, long now) {
        times = latest;
        shedding = isShedding(now);
        if (waiting == 0) {
            since = now;
            completed = 0;
            arrivalShare = 0.5;
        }
        movingSince = completed == 0 ? now : movingSince;
        count(1, waiting);
        nanosToClear = (double) waiting * (double) (now - movingSince) / (double) (completed + 1);
        if (shedding || !limitKnown || now - since < times.lasting() || !isGrowingLong()) {
            return false;
        }
        shedding = true;
        onRefusal(now);
        return true;
    }

    /** A call has been let past the waiters, so its completion will make no room for them. */
    void onOvertaking(int waiting) {
        completed = Math.max(0, completed - 1);
        count(1, waiting);
    }

    void onCompletion(int waiting) {
        completed++;
        count(0, waiting);
    }

    private void count(int arrivals, int waiting) {
        arrivalShare += (arrivals - arrivalShare) / Math.max(RECENT_EVENTS, waiting / 8.0);
    }

    void onRefusal(long now) {
        calmAt = now + (long) (CALM_SHARE * (double) times.lasting());
    }

    boolean isShedding(long now) {
        return shedding && now - calmAt < 0;
    }

    private boolean isGrowingLong() {
        return arrivalShare > 0.5 && nanosToClear > (double) times.harmless();
    }

    /** One who has waited for half the useful time is more likely late than not, and would hold up all behind. */
    boolean servesNewestFirst(long longestWaited) {
        return !shedding
                && (isGrowingLong()
                        || nanosToClear > (double) times.useful()
                        || longestWaited > Math.max(times.harmless(), times.useful() / 2));
    }
}
