package io.github.headgate.core.internal.capacity;

/** When a limit that is being held is next tested, and in which direction. Tests cost work, so they grow rare. */
final class ProbeSchedule {

    /** The rest between tests, in measurements. It doubles after each test that changes nothing. */
    private static final int SHORTEST_REST = 2;

    private static final int LONGEST_REST = 32;

    /** A full limit with no queue behind it may be too low, and trying more costs nothing, so that rest is short. */
    private static final int UNQUEUED_REST = 4;

    enum Probe {
        NONE,
        RAISE,
        TRIM
    }

    private int rest = SHORTEST_REST;
    private int left;
    private int unqueued;
    private Probe next = Probe.RAISE;

    /** Counts one measurement at a full limit. The two directions take turns. */
    Probe onMeasurement(boolean showsQueue) {
        unqueued = showsQueue ? 0 : unqueued + 1;
        if (--left < 0) {
            Probe due = next;
            next = due == Probe.RAISE ? Probe.TRIM : Probe.RAISE;
            left = rest;
            return due;
        }
        if (unqueued < Math.max(UNQUEUED_REST, rest / 2)) {
            return Probe.NONE;
        }
        unqueued = 0;
        return Probe.RAISE;
    }

    void onLimitConfirmed() {
        rest = Math.min(LONGEST_REST, 2 * rest);
    }

    /** The limit has moved, or demand has, so this test comes next and soon. */
    void hurry(Probe first) {
        next = first;
        rest = SHORTEST_REST;
        left = 0;
    }
}
