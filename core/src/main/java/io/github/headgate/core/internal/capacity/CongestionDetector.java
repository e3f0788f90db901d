package io.github.headgate.core.internal.capacity;

import java.util.Arrays;

/**
 * Watches a stream of calls for a queue at the upstream. A queue delays every call, so one prompt answer refutes it.
 *
 * <p>It follows the next 16 calls, and starts again as soon as one of them is answered promptly. If none is, the stream
 * is congested, provided that far more calls than usual are in flight and that at the present rate of answers they
 * would take too long to clear.
 */
final class CongestionDetector {

    /** With no queue most calls are prompt, so this many late ones in a row are no accident. */
    private static final int FOLLOWED = 16;

    /** The verdict does not wait for the last quarter of them, which may be long polls. */
    private static final int DECISIVE = FOLLOWED * 3 / 4;

    /** Fewer calls in flight than this multiple of the usual number cannot be a long queue. */
    private static final double CROWDED = 3;

    /** The usual number in flight follows within so many latencies: far more slowly than a queue grows. */
    private static final double LEVEL_MEMORY = 256;

    /** A call's place in the order of sending, and how many others were then in flight. */
    record Entry(long number, int level) {}

    /** When each followed call is due, counted from {@link #since}. */
    private final long[] dueTimes = new long[FOLLOWED];

    private int inFlight;
    private double usualInFlight;
    private double levelSamples;
    private long sent;
    private long firstFollowed;
    private int promptOthers;
    private int quickErrors;
    private long verdictAt;

    /** When the last followed call was sent, and the successes since then. */
    private long since;

    private int successes;

    /** The call's answer is prompt if it comes by {@code dueAt}. */
    Entry onSent(long dueAt, long now) {
        long place = sent - firstFollowed;
        if (place < FOLLOWED) {
            dueTimes[(int) place] = dueAt - since;
        }
        if (place == FOLLOWED - 1) {
            Arrays.sort(dueTimes);
            verdictAt = since + dueTimes[DECISIVE - 1];
            since = now;
            successes = 0;
        }
        return new Entry(sent++, inFlight++);
    }

    void onAnswer(Entry call, boolean success, boolean prompt) {
        long place = call.number() - firstFollowed;
        boolean followed = place >= 0 && place < FOLLOWED;
        successes += success ? 1 : 0;
        if (prompt && success) {
            levelSamples = Math.min(levelSamples + 1, LEVEL_MEMORY * (usualInFlight + 1));
            // Capped at twice the usual, so that a surge does not become the usual before it is noticed.
            usualInFlight += (Math.min(call.level(), 2 * (usualInFlight + 1)) - usualInFlight) / levelSamples;
            // The followed calls may all be slow by nature, so later ones also refute, in the same proportion.
            if (followed || (place >= 0 && (long) ++promptOthers * FOLLOWED >= sent - firstFollowed)) {
                restart();
            }
        } else if (prompt && followed && ++quickErrors > FOLLOWED - DECISIVE) {
            // A quick error says nothing of a queue, and too few calls are left for a verdict.
            restart();
        }
    }

    void onEnd() {
        inFlight--;
    }

    /** Whether the calls in flight would need more than {@code tolerableNanos} to clear. */
    boolean isCongested(double tolerableNanos, long now) {
        if (sent - firstFollowed < FOLLOWED || now - verdictAt < 0) {
            return false;
        }
        double elapsed = recentNanos(now);
        if (isCrowded() && inFlight * elapsed > tolerableNanos * (successes + 1)) {
            return true;
        }
        // The rate of answers must be a recent one.
        if (elapsed > tolerableNanos) {
            restart();
        }
        return false;
    }

    boolean isCrowded() {
        return inFlight > CROWDED * (usualInFlight + 1);
    }

    void restart() {
        firstFollowed = sent;
        promptOthers = 0;
        quickErrors = 0;
    }

    /** After a false alarm, the next one needs clearly more than {@code level} in flight. */
    void acceptAsUsual(int level, double slowdown) {
        usualInFlight = Math.max(slowdown * usualInFlight, level / 2.0);
    }

    int recentSuccesses() {
        return successes;
    }

    double recentNanos(long now) {
        return (double) (now - since);
    }
}
