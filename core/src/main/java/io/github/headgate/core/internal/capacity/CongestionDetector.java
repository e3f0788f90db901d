package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.signal.Outcome;
import java.util.Arrays;

/**
 * Watches a stream of calls for a queue at the upstream. A queue delays every call, so one prompt answer refutes it.
 *
 * <p>It works in rounds. A round follows the next 16 calls, and ends as soon as one of them is answered promptly. If
 * none is, the stream is congested, provided that far more calls than usual are in flight and that at the present rate
 * of answers they would take too long to clear.
 */
final class CongestionDetector {

    /** With no queue most calls are prompt, so this many late ones in a row are no accident. */
    private static final int FOLLOWED = 16;

    /** The verdict does not wait for the last quarter of them, which may be long polls. */
    private static final int DECISIVE = 12;

    /** Fewer calls in flight than this multiple of the usual number cannot be a long queue. */
    private static final double CROWDED = 3;

    /** The usual number in flight follows within so many latencies: far slower than any queue grows. */
    private static final double LEVEL_MEMORY = 256;

    private final long[] dueTimes = new long[FOLLOWED];
    private int inFlight;
    private double usualInFlight;
    private double levelSamples;

    /** Calls are numbered as they are sent. */
    private long sent;

    private long firstOfRound;
    private int promptOthers;
    private int quickErrors;
    private long filledAt;
    private long verdictAt;
    private int successes;

    /** Returns the call's number. Its answer is prompt if it comes by {@code dueAt}. */
    long onSent(long dueAt, long now) {
        inFlight++;
        long place = sent - firstOfRound;
        if (place < FOLLOWED) {
            dueTimes[(int) place] = dueAt - now;
            dueTimes[(int) place] += now - filledAt;
        }
        if (place == FOLLOWED - 1) {
            Arrays.sort(dueTimes);
            verdictAt = filledAt + dueTimes[DECISIVE - 1];
            filledAt = now;
            successes = 0;
        }
        return sent++;
    }

    /** {@code level} is the number that were in flight when the call was sent. */
    void onAnswer(long number, Outcome outcome, boolean prompt, int level) {
        boolean followed = number >= firstOfRound && number < firstOfRound + FOLLOWED;
        if (outcome == Outcome.ERROR) {
            // A quick error says nothing of a queue, and a round of little else has no verdict.
            if (prompt && followed && ++quickErrors > FOLLOWED - DECISIVE) {
                restart();
            }
            return;
        }
        successes++;
        if (!prompt) {
            return;
        }
        levelSamples = Math.min(levelSamples + 1, LEVEL_MEMORY * (usualInFlight + 1));
        usualInFlight += (level - usualInFlight) / levelSamples;
        if (followed || (number >= firstOfRound && (long) ++promptOthers * FOLLOWED >= sent - firstOfRound)) {
            restart();
        }
    }

    void onEnd() {
        inFlight--;
    }

    /** Whether the calls in flight would need more than {@code tolerableNanos} to clear. */
    boolean isCongested(double tolerableNanos, long now) {
        if (sent - firstOfRound < FOLLOWED || now - verdictAt < 0) {
            return false;
        }
        double elapsed = (double) (now - filledAt);
        if (inFlight > CROWDED * (usualInFlight + 1) && inFlight * elapsed > tolerableNanos * (successes + 1)) {
            return true;
        }
        // The rate of answers must be a recent one.
        if (elapsed > tolerableNanos) {
            restart();
        }
        return false;
    }

    void restart() {
        firstOfRound = sent;
        promptOthers = 0;
        quickErrors = 0;
    }

    /** After a false alarm: this many in flight is no sign of a queue. */
    void acceptAsUsual(int level) {
        usualInFlight = Math.max(usualInFlight, level);
        levelSamples = LEVEL_MEMORY * (usualInFlight + 1);
    }

    int inFlight() {
        return inFlight;
    }

    double usualInFlight() {
        return usualInFlight;
    }
}
