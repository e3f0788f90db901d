package io.github.headgate.core.internal.capacity;

/**
 * Moves the number in flight until it is clear what latency is made of. Latency that moves with the load is a queue;
 * latency that stays is the upstream's own.
 *
 * <p>It cuts first, for as long as latency falls. One gateway among many cannot shorten a shared queue much, but it
 * can always lengthen it, so latency that survives a cut must also survive a rise before it is believed.
 */
final class Probe {

    enum Verdict {
        /** Try {@link #level}. */
        OPEN,
        /** Latency came back to the baseline. */
        QUEUE,
        /** Latency moved, but not with this gateway's load: others keep the queue full. */
        SHARED,
        /** As {@link #SLOWER}, unless other gateways rose at the same time. A second run tells. */
        REPEAT,
        /** The queue is gone, and the upstream is quicker than the baseline says. */
        QUICKER,
        /** There is no queue, and the upstream is slower than the baseline says. */
        SLOWER
    }

    static final double CUT = 0.55;

    /** Latency is in step with the load when it moves by this share of the load's move, in logarithms. */
    private static final double IN_STEP = 0.75;

    private static final int CALM_READINGS = 3;

    private final Baseline baseline;
    private final boolean routine;
    private final boolean untested;
    private LatencyStats last;
    private LatencyStats finding;
    private boolean rising;
    private int calmReadings;
    private double level;
    private double borne;

    /** An experiment is {@code routine} if nothing has changed since the last one, which found a queue. */
    Probe(Baseline baseline, LatencyStats first, boolean routine) {
        this.routine = routine;
        this.untested = !baseline.isSettled();
        this.baseline = baseline;
        this.last = first;
        this.finding = first;
        this.level = first.level() * CUT;
        this.borne = first.level();
    }

    /** The number in flight to try next. */
    double level() {
        return level;
    }

    /** The reading with the least in flight. */
    LatencyStats finding() {
        return finding;
    }

    /** The most in flight at which latency was no worse than the finding. */
    double borne() {
        return borne;
    }

    Verdict judge(LatencyStats now, boolean shedding) {
        LatencyStats before = last;
        last = now;
        return rising ? afterRise(before, now, shedding) : afterCut(before, now);
    }

    private Verdict afterCut(LatencyStats before, LatencyStats now) {
        LatencyStats known = baseline.reading();
        boolean canCut = now.level() >= 1.5 && now.level() < 0.9 * before.level();
        boolean fell = before.above(now) > Math.max(0.15, 1.5 * now.noise(before));
        finding = now;
        level = now.level() * CUT;
        borne = fell ? now.level() : borne;
        if (known.isSlowerThan(now)) {
            return canCut && isInStep(now, before) ? Verdict.OPEN : Verdict.QUICKER;
        }
        // A gateway that started behind a queue has taken that queue, in which all calls are alike, for its baseline.
        if (untested && now.logVariance() < Baseline.LEAST_SPREAD && canCut && fell && isInStep(now, before)) {
            return Verdict.OPEN;
        }
        if (!now.isSlowerThan(known) || (fell && now.mean() < 1.4 * known.mean())) {
            return Verdict.QUEUE;
        }
        if (fell && canCut) {
            return Verdict.OPEN;
        }
        rising = true;
        borne = now.level();
        level = (looksStretched(now) ? 4 : 3) * now.level();
        return Verdict.OPEN;
    }

    private Verdict afterRise(LatencyStats before, LatencyStats now, boolean shedding) {
        boolean stretched = looksStretched(finding.pooledWith(now)) && !baseline.looksQueued(now);
        boolean moved = stretched ? now.isSlowerThan(finding) : !now.matches(finding);
        if (moved) {
            if (now.above(finding) < 0) {
                return Verdict.SHARED;
            }
            // The calls drew together only in the rise, so that is where the queue began.
            if (baseline.looksFree(finding) && finding.isWiderThan(now)) {
                return Verdict.SLOWER;
            }
            // Latency in step with this gateway's load is a queue of its own, so there was none at the finding.
            if (now.level() > 1.2 * before.level() && isInStep(before, now)) {
                return baseline.confirms(finding) ? Verdict.SLOWER : Verdict.REPEAT;
            }
            level = 1.6 * now.level();
            return shedding && !before.isSlowerThan(finding) ? Verdict.OPEN : Verdict.SHARED;
        }
        borne = Math.max(borne, now.level());
        boolean satisfied = !shedding || now.level() < 0.6 * level;
        // Other gateways may give way to a small rise, and so hide their queue.
        boolean wide = now.level() >= (stretched ? 3 : 4) * finding.level()
                && now.level() >= finding.level() + (satisfied ? 16 : 40);
        if (wide || (satisfied && ++calmReadings == CALM_READINGS)) {
            finding = finding.pooledWith(now);
            return Verdict.SLOWER;
        }
        level = satisfied ? level : 2 * level;
        return Verdict.OPEN;
    }

    /** Workers that share a processor stretch every call too, so shape is trusted only when something has changed. */
    private boolean looksStretched(LatencyStats reading) {
        return !routine && baseline.looksStretched(reading);
    }

    private static boolean isInStep(LatencyStats low, LatencyStats high) {
        return high.above(low) > IN_STEP * Math.log(high.level() / low.level());
    }
}
