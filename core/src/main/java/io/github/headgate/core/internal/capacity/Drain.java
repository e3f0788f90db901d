package io.github.headgate.core.internal.capacity;

/** Measures the upstream while it works off the calls that were sent before the limit. It is then as busy as can be. */
final class Drain {

    /** A pile with no answer in so many baselines, beside which a new call gets through, is no queue. */
    private static final double HANG_BASELINES = 6;

    final Measurement answers = new Measurement();
    final int pile;
    private final long start;
    private long firstAt;
    private long lastAt;
    private boolean callsLost;
    private boolean anyLost;
    private boolean caughtUp;
    private boolean pileAnswered;

    Drain(int pile, long now) {
        this.pile = pile;
        start = now;
    }

    /** Measuring stops at the first loss, since the upstream then works on calls whose end the gateway never sees. */
    void add(Answer answer, long now) {
        anyLost |= answer.isLost();
        callsLost |= answer.isLost() && answers.count() > 1;
        pileAnswered |= !answer.isLost() && !answer.underLimit();
        caughtUp |= !answer.isLost() && answer.underLimit();
        if (!answer.isLost() && !callsLost) {
            firstAt = answers.count() == 0 ? now : firstAt;
            lastAt = now;
            answers.add(answer);
        }
    }

    /** Timed from half a call before the first answer, so that a pause is not taken for a lack of workers. */
    double workers() {
        double call = Math.max(1, answers.work() / Math.max(1, answers.count()));
        return answers.work() / Math.max(call, (double) (lastAt - firstAt) + call / 2);
    }

    /** Then the pace says nothing of the workers. */
    boolean hasOnlyHung() {
        return !pileAnswered;
    }

    boolean hasLostCalls() {
        return anyLost;
    }

    double error() {
        return Math.sqrt((1 + answers.spread()) / answers.count());
    }

    /** Lost calls still occupy the upstream, so one that was sent under the limit must have got through. */
    boolean isOver(Answer last, int limit, long now) {
        boolean pileHangs = !pileAnswered
                && last.latency() < 2 * last.work()
                && (double) (now - start) > HANG_BASELINES * last.work();
        return caughtUp && (pileHangs || 2 * last.earlier() <= limit || (double) (now - start) > last.patience());
    }
}
