package io.github.headgate.core.internal.capacity;

/**
 * Lets the number in flight grow only as fast as prompt answers come. So a start under overload learns its baselines
 * from a short queue, and a healthy upstream gets a burst within a few latencies.
 */
final class SlowStart {

    /** Each prompt answer frees its own place and adds so many, which triples the window in one latency. */
    private static final int PLACES_FOR_AN_ANSWER = 2;

    /** Long polls answer nothing, so a full window also grows by this factor after each spell of silence. */
    private static final int GROWTH_IN_SILENCE = 4;

    /** A cold JVM's first answers take about this long, and so does a spell. */
    private static final double SILENCE_NANOS = 2e9;

    /** But a spell lies between these shares of the timeout, which says how quick the upstream is meant to be. */
    private static final double LEAST_SILENCE = 1.0 / 32;

    private static final double MOST_SILENCE = 1.0 / 4;

    private final int first;
    private double window;
    private int inFlight;
    private long silentSince;
    private long spell;
    private long lastLatency;

    SlowStart(int first) {
        this.first = first;
        window = first;
    }

    boolean admits(double timeoutNanos, long now) {
        spell = (long) Math.min(MOST_SILENCE * timeoutNanos, Math.max(SILENCE_NANOS, LEAST_SILENCE * timeoutNanos));
        // An upstream that has answered is not silent until it has had that long again.
        spell = Math.max(spell, lastLatency);
        if (isFull() && now - silentSince >= spell) {
            window *= GROWTH_IN_SILENCE;
            silentSince = now;
        }
        return !isFull();
    }

    void onSent(long now) {
        silentSince = isBusy() ? silentSince : now;
        inFlight++;
    }

    void onSuccess(boolean prompt, double latency, long now) {
        lastLatency = (long) latency;
        window += prompt ? PLACES_FOR_AN_ANSWER : 0;
        silentSince = now;
    }

    /** Once the upstream is known to be up, an error that comes in time shows no queue either. */
    void onTimelyError() {
        window += hasGrown() ? PLACES_FOR_AN_ANSWER : 0;
    }

    void onEnd() {
        inFlight--;
    }

    boolean isFull() {
        return inFlight >= window;
    }

    boolean isBusy() {
        return 2.0 * inFlight >= window;
    }

    boolean hasGrown() {
        return window > first;
    }

    int window() {
        return (int) window;
    }

    /** When a call that waits should ask again, since silence wakes nobody. */
    long nanosUntilWider(long now) {
        return isFull() && silentSince + spell - now > 0 ? silentSince + spell - now : Long.MAX_VALUE;
    }
}
