package io.github.headgate.core.concurrency;

/**
 * Halves the number in flight until it is clear what latency is made of. Latency that falls with the load was a
 * queue; latency that stays is the upstream's own.
 */
final class Experiment {

    enum Verdict {
        /** Halve again. */
        OPEN,
        /** The baseline stands. */
        QUEUE,
        /** The queue is gone, and the upstream is quicker than the baseline says. */
        QUICKER,
        /** There is no queue, and the upstream is slower than the baseline says. */
        SLOWER
    }

    private static final double CUT = 0.55;

    private final Reading baseline;
    private final boolean routine;
    private final long start;
    private final double limitBefore;
    private Reading last;
    private Reading plateau;
    private boolean sawQueue;

    /** @param routine whether only time has passed; other gateways are then unlikely to be cutting too */
    Experiment(Reading baseline, Reading before, boolean routine, double limitBefore, long start) {
        this.baseline = baseline;
        this.routine = routine;
        this.start = start;
        this.limitBefore = limitBefore;
        this.last = before;
        this.plateau = before;
    }

    /** The number in flight to try next. */
    double level() {
        double queueFree = last.level() * baseline.mean() / last.mean();
        double level = last.level() * CUT;
        return Math.max(1, sawQueue ? Math.max(level / 2, Math.min(level, queueFree)) : level);
    }

    Verdict judge(Reading now) {
        Reading before = last;
        last = now;
        double fall = before.above(now);
        boolean canCut = now.level() >= 1.5 && now.level() < 0.9 * before.level();
        if (baseline.isSlowerThan(now)) {
            sawQueue = true;
            return canCut && fall > 0.7 * Math.log(before.level() / now.level()) ? Verdict.OPEN : Verdict.QUICKER;
        }
        if (!now.isSlowerThan(baseline)) {
            return Verdict.QUEUE;
        }
        if (Math.abs(fall) > Math.max(0.15, 1.5 * now.noise(before))) {
            // A rise means that the upstream changed under the last reading, which then proves nothing.
            sawQueue |= fall > 0;
            plateau = now;
            if (fall > 0 && now.mean() < 1.2 * baseline.mean()) {
                return Verdict.QUEUE;
            }
            return canCut ? Verdict.OPEN : Verdict.SLOWER;
        }
        if (!now.isNarrowerThan(baseline)) {
            return Verdict.SLOWER;
        }
        // It looks like a queue that others keep full, so it takes a deeper cut to believe otherwise.
        if (routine) {
            return Verdict.QUEUE;
        }
        return canCut && now.level() > plateau.level() / 4 ? Verdict.OPEN : Verdict.SLOWER;
    }

    /** The limit that the upstream is known to bear, once it has proved to be slower and not full. */
    double limitToRestore() {
        return sawQueue ? 1.5 * plateau.level() : Math.max(limitBefore, 2 * plateau.level());
    }

    long start() {
        return start;
    }
}
