package io.github.headgate.core.internal.capacity;

/**
 * Watches a stream of calls for a queue at the upstream that a limit would cure.
 *
 * <p>It sorts the recent calls into prompt ones, those that were answered late and in their turn, and lost ones. A late
 * answer that overtook the others says nothing of a queue, and neither does a quick error.
 */
final class CongestionDetector {

    /** The counts reach back over the calls in flight, and over at least so many. */
    private static final double MEMORY = 32;

    /** So many calls, in flight or late in a row, are no accident. */
    private static final int FEWEST = 12;

    /** With no queue, the calls in flight are on average half as old as their latency. At this age they are overdue. */
    private static final double OVERDUE = 1.2;

    /** A call was answered in its turn if this share of those in flight were sent after it. */
    private static final double IN_TURN = 0.7;

    /** Losing this share of the calls is congestion, even if the baseline was learned in a queue and hides it. */
    private static final double LOST_SHARE = 0.2;

    /** A limit must promise this multiple of what the prompt calls get, since it never quite fills the upstream. */
    private static final double WORTHWHILE = 1.2;

    /** One call in flight. */
    final class Entry {

        /** How many others were in flight when it was sent. */
        final int level = inFlight;

        private final long number = sent++;
        private final long sentAt;
        private final double usualNanos;

        private Entry(double usualNanos, long now) {
            this.usualNanos = usualNanos;
            sentAt = now;
        }

        void onAnswer(boolean success, boolean quick, boolean givenUp) {
            lateInARow = quick ? 0 : lateInARow + (success ? 1 : 0);
            successes += success ? 1 : 0;
            if (success && quick) {
                prompt++;
                promptDueAt = updatedAt + (long) (FEWEST * nanos / prompt);
                promptOverdueAt = sent + (long) (MEMORY * calls / prompt);
            } else if (success && (double) (sent - number) >= IN_TURN * inFlight) {
                queued++;
            } else if (givenUp) {
                lost++;
            } else if (success || quick) {
                calls = Math.max(0, calls - 1);
            }
        }

        void onEnd(long now) {
            advance(now);
            inFlight--;
            ageing = inFlight == 0 ? 0 : ageing - 1 / usualNanos;
            ages = inFlight == 0 ? 0 : ages - (double) (now - sentAt) / usualNanos;
        }
    }

    private long sent;
    private int inFlight;
    private int lateInARow;

    /** By this call, so many more prompt answers would have come at their last share that none is no accident. */
    private long promptOverdueAt;

    /** A burst gets to that call in no time, so it must also be this late, by when several would have come at their last rate. */
    private long promptDueAt;

    /** The sum of the ages in flight, each as a multiple of its usual latency, and how fast that sum grows. */
    private double ages;

    private double ageing;
    private long updatedAt;

    // These fade together, a little with each call.
    private double calls;
    private double prompt;
    private double successes;
    private double queued;
    private double lost;
    private double nanos;

    Entry onSent(double usualNanos, long now) {
        advance(now);
        Entry entry = new Entry(usualNanos, now);
        double kept = 1 - 1 / Math.max(MEMORY, inFlight);
        calls = kept * calls + 1;
        prompt *= kept;
        successes *= kept;
        queued *= kept;
        lost *= kept;
        nanos *= kept;
        inFlight++;
        ageing += 1 / usualNanos;
        return entry;
    }

    private void advance(long now) {
        double step = inFlight == 0 ? 0 : (double) (now - updatedAt);
        ages += step * ageing;
        nanos += step;
        updatedAt = now;
    }

    /** Whether calls are being lost, or those in flight would need more than {@code tolerableNanos} to clear. */
    boolean isCongested(double tolerableNanos, long now) {
        boolean piled = inFlight >= FEWEST && isOverdue(now) && inFlight * nanos > tolerableNanos * (successes + 1);
        return (piled || lost > LOST_SHARE * (MEMORY + calls)) && wouldGainByALimit();
    }

    boolean isOverdue(long now) {
        advance(now);
        return ages > OVERDUE * inFlight;
    }

    /**
     * Some calls may pass the queue by, as cache hits do. With no limit only they are served in the end. A limit cannot tell them from the others, so it serves
     * the same share of both: that of the queued calls which get an answer now.
     */
    private boolean wouldGainByALimit() {
        double others = Math.max(1, calls - prompt);
        // Calls that are merely slow leave as fast as they come, give or take chance.
        boolean growing = queued + lost + Math.sqrt(queued) < others;
        boolean nonePrompt = prompt == 0 || (sent >= promptOverdueAt && updatedAt - promptDueAt >= 0);
        return nonePrompt || (growing && queued / others >= WORTHWHILE * prompt / calls);
    }

    /** Whether calls are delayed, but so many pass the queue by that a limit would serve fewer. */
    boolean isBypassed(long now) {
        return isOverdue(now) && !wouldGainByALimit();
    }

    boolean isAlwaysLate() {
        return lateInARow >= FEWEST;
    }
}
