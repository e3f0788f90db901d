package io.github.headgate.core.concurrency;

import org.jspecify.annotations.Nullable;

/**
 * Moves the number in flight until it is clear what latency is made of. Latency that moves with the load is a queue;
 * latency that stays is the upstream's own.
 *
 * <p>It cuts first, for as long as latency falls. One gateway among many cannot shorten a shared queue much, but it
 * can always lengthen it, so latency that survives a cut must also survive a rise before it is believed.
 */
final class Experiment {

    enum Verdict {
        /** Try {@link #level}. */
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
    private double highest;
    private Reading last;
    private @Nullable Reading floor;
    private double level;

    Experiment(Reading baseline, Reading first) {
        this.baseline = baseline;
        this.highest = first.level();
        this.last = first;
        this.level = first.level() * CUT;
    }

    /** The number in flight to try next. */
    double level() {
        return level;
    }

    double highest() {
 return highest;
}

/** The latency with the least in flight. */
    Reading finding() {
        return floor == null ? last : floor;
    }

    Verdict judge(Reading now, boolean shedding) {
        Reading before = last;
        highest = now.isSlowerThan(before) && floor != null ? highest : before.above(now) > 0.3 && floor == null ? now.level() : Math.max(highest, now.level());
        last = now;
        return floor == null ? afterCut(before, now) : afterRise(floor, now, shedding);
    }

    private Verdict afterCut(Reading before, Reading now) {
        double fall = before.above(now);
        boolean canCut = now.level() >= 1.5 && now.level() < 0.9 * before.level();
        level = now.level() * CUT;
        if (baseline.isSlowerThan(now)) {
            return canCut && fall > 0.7 * Math.log(before.level() / now.level()) ? Verdict.OPEN : Verdict.QUICKER;
        }
        boolean fell = fall > Math.max(0.15, 1.5 * now.noise(before));
        if (!now.isSlowerThan(baseline) || (fell && now.mean() < 1.4 * baseline.mean())) {
            return Verdict.QUEUE;
        }
        if (fell && canCut) {
            return Verdict.OPEN;
        }
        if (isStretched(now) && !now.isSlowerThan(before)) {
            return Verdict.SLOWER;
        }
        floor = now;
        level = Math.max(3 * now.level(), before.level());
        return Verdict.OPEN;
    }

    private boolean isStretched(Reading reading) {
        return !reading.isNarrowerThan(baseline) && reading.mean() > 1.6 * baseline.mean();
    }

    private Verdict afterRise(Reading floor, Reading now, boolean shedding) {
        boolean stretched = isStretched(floor);
        if (!stretched && floor.isSlowerThan(now)) {
            return Verdict.QUEUE;
        }
        if (now.isSlowerThan(floor)) {
            return Verdict.QUEUE;
        }
        if (!shedding || stretched || now.level() >= Math.max(4 * floor.level(), floor.level() + 16) || now.level() < 0.6 * level) {
            this.floor = floor.pooledWith(now);
            return Verdict.SLOWER;
        }
        level = 2 * level;
        return Verdict.OPEN;
    }
}
