package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.capacity.TrackedCall;

/**
 * Judges the queue in a service's own server, where requests wait for a thread or a core. No limit on permits reaches
 * it, since a request there holds none. It can only be kept short, by refusing those that have stood in it too long.
 *
 * <p>A burst is served to its end. Shedding begins once callers give up in the queue, or once it has been longer than
 * their patience for as long again.
 */
final class ServerQueue {

    /** When the last call arrived that had no wait to speak of. */
    private long promptAt;

    private boolean shedding;
    private long calmAt;

    /** A call has come out of the queue. */
    void onCall(TrackedCall tracked, long queuedNanos, long now) {
        long arrivedAt = now - queuedNanos;
        if (!isLate(tracked, queuedNanos)) {
            promptAt = arrivedAt;
        } else if (isShedding(now) || (double) Math.min(queuedNanos, arrivedAt - promptAt) > tracked.patienceNanos()) {
            shed(tracked, now);
        }
    }

    void onCallerGaveUp(TrackedCall tracked, long queuedNanos, long now) {
        if (isLate(tracked, queuedNanos)) {
            shed(tracked, now);
        }
    }

    boolean refuses(TrackedCall tracked, long queuedNanos, long now) {
        return isShedding(now) && isLate(tracked, queuedNanos);
    }

    boolean isShedding(long now) {
        return shedding && now - calmAt < 0;
    }

    private static boolean isLate(TrackedCall tracked, long queuedNanos) {
        return queuedNanos > 0 && queuedNanos > tracked.waitTimes().harmless();
    }

    private void shed(TrackedCall tracked, long now) {
        shedding = true;
        calmAt = now + (long) tracked.patienceNanos();
    }
}
