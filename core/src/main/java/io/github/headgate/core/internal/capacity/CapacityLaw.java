package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.law.LimitLaw;
import io.github.headgate.core.internal.law.Sample;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import org.jspecify.annotations.Nullable;

/**
 * Holds a short queue at the upstream: long enough that no worker idles, and no longer.
 *
 * <p>By Little's law an upstream with a queue has {@code in flight x baseline / latency} workers, and the limit is
 * that number with some headroom. While latency stays at the {@link Baseline} the limit is twice the number in
 * flight. Only an {@link Probe} raises a settled baseline, so lasting overload cannot drag it up.
 */
public final class CapacityLaw implements LimitLaw {

    private static final double PRECISION = 0.06;
    private static final double EXPERIMENT_PRECISION = 0.12;
    private static final double SPARE_PLACES = 5;

    private final AdaptiveConcurrencyLimitOptions options;
    private final RejectionCap rejections = new RejectionCap();
    private final ProbeSchedule schedule = new ProbeSchedule();
    private double limit;
    private String reason = "the initial limit";
    private SampleWindow window = new SampleWindow();
    private @Nullable Baseline baseline;
    private @Nullable Probe experiment;

    /** Places that priorities and fair shares keep empty, and that the upstream therefore does not see. */
    private double reserved;

    public CapacityLaw(AdaptiveConcurrencyLimitOptions options, int limit) {
        this.options = options;
        this.limit = limit;
    }

    @Override
    public int limit() {
        return options.clamp(Math.min(rejections.cap(), wanted()));
    }

    private int wanted() {
        return (int) Math.round(limit);
    }

    @Override
    public String reason() {
        if (rejections.cap() == 0) {
            return "upstream fails even one call at a time";
        }
        return rejections.cap() < wanted() ? "upstream refuses more than " + rejections.cap() + " at once" : reason;
    }

    @Override
    public void onShed(int spare) {
        window.addShed(spare);
    }

    @Override
    public void onSample(Sample sample, long now) {
        rejections.onSample(sample);
        SampleWindow current = window;
        current.add(
                sample,
                baseline == null ? Double.MAX_VALUE : 2 * baseline.reading().memory(),
                now);
        if (current.isUsable(now)) {
            decide(now);
        }
        if (window != current) {
            rejections.onWindow(current, options.failureThreshold(), wanted());
        }
    }

    private void decide(long now) {
        if (window.isFailing()) {
            experiment = null;
            schedule.forget();
            move(Math.min(limit(), window.peak()) / 2.0, "most calls fail");
            return;
        }
        LatencyStats reading = window.reading();
        if (baseline == null) {
            baseline = new Baseline(reading);
        }
        double memory = Math.max(reading.memory(), baseline.reading().memory());
        if (experiment == null) {
            regulate(baseline, reading, window.isPrecise(now, PRECISION, 2 * memory), now);
        } else if (window.isPrecise(now, EXPERIMENT_PRECISION, memory)) {
            proceed(experiment, baseline, reading, now);
        }
    }

    /** A window that is not yet precise is acted on only if it clearly shows room to grow, or a flood. */
    private void regulate(Baseline known, LatencyStats reading, boolean precise, long now) {
        if (precise || window.isShedding()) {
            known.observe(reading, precise && !window.isShedding());
        }
        if (precise && known.reading().isSlowerThan(reading)) {
            known.replace(reading);
            if (window.isShedding() && schedule.knowsQueue()) {
                begin(known, reading, now);
                return;
            }
        }
        LatencyStats base = known.reading();
        boolean slower = reading.isSlowerThan(base);
        if (precise && !slower) {
            known.refine(reading);
            relax(reading);
        } else if (!precise && window.isShedding() && hasRoom(reading, base)) {
            relax(reading);
        } else if (slower) {
            hold(known, reading, precise, now);
        }
    }

    private boolean hasRoom(LatencyStats reading, LatencyStats base) {
        // Beside a known queue, a few quick calls are more often luck than news.
        return schedule.knowsQueue()
                ? Math.abs(reading.above(base)) + reading.noise(base) < 0.25
                : reading.above(base) + reading.noise(base) / 2 < 0.2;
    }

    private void relax(LatencyStats reading) {
        schedule.onCalm(reading.level());
        double usual = 2 * reading.level() + SPARE_PLACES + window.spare();
        double burst = (1.5 + window.shedShare() / 2) * window.peak();
        double kept = Math.max(0.95 * limit, Math.min(limit, options.initialLimit()));
        move(Math.max(kept, Math.max(usual, burst)), "latency shows no queue");
    }

    private void hold(Baseline known, LatencyStats reading, boolean precise, long now) {
        double target = known.target(reading, window.shedShare());
        // A queue makes calls look alike, but its length still swings with the spread of the work.
        double doubt =
                2 * Math.sqrt(Math.max(reading.variance(), known.reading().variance()) / reading.count());
        boolean flooded = reading.level() > (1.3 + doubt) * target;
        if (!precise && !flooded) {
            return;
        }
        schedule.onQueue();
        reserved = window.spare();
        String why =
                "latency is " + reading.shown() + ", and " + known.reading().shown() + " with no queue";
        if ((flooded || window.isShedding()) && schedule.isDue(target, now)) {
            begin(known, reading, now);
        } else if (flooded) {
            jump(Math.max(target, reading.level() / 2) + reserved, reading, why, now, 0);
        } else {
            move((limit + target + reserved) / 2, why);
        }
    }

    private void begin(Baseline known, LatencyStats reading, long now) {
        schedule.begin(now);
        experiment = new Probe(known, reading, schedule.explains(known.target(reading, window.shedShare())));
        known.settle();
        String why = "testing whether latency of " + reading.shown() + " is a queue";
        jump(Math.min(limit, experiment.level() + reserved / 2), reading, why, now, 0);
    }

    private void proceed(Probe running, Baseline known, LatencyStats reading, long now) {
        Probe.Verdict verdict = running.judge(reading, window.isShedding());
        LatencyStats found = running.finding();
        if (verdict == Probe.Verdict.OPEN) {
            // After a rise the quick calls answer first, and flatter the upstream until the slow ones follow.
            double pause = running.level() > reading.level() ? 0.8 * found.memory() : 0;
            jump(running.level() + reserved / 2, reading, reason, now, pause);
            return;
        }
        boolean held = verdict != Probe.Verdict.SLOWER && verdict != Probe.Verdict.QUICKER;
        if (!held) {
            known.replace(found);
        } else if (!found.isSlowerThan(known.reading())) {
            known.refine(found);
        }
        double target = known.target(found, window.shedShare()) + reserved;
        if (verdict == Probe.Verdict.SLOWER) {
            move(
                    2 * running.borne() + SPARE_PLACES + reserved,
                    "upstream now takes " + found.shown() + " with no queue");
        } else if (verdict == Probe.Verdict.SHARED || verdict == Probe.Verdict.REPEAT) {
            jump(target, reading, "others keep the upstream's queue full", now, 0);
        } else {
            double before = found.level() / Probe.CUT + reserved;
            jump(Math.max(target, before), reading, "latency fell with the load, so it was a queue", now, 0);
        }
        experiment = null;
        schedule.end(held, limit, now);
        if (verdict == Probe.Verdict.REPEAT) {
            schedule.forget();
        }
    }

    /** Moves, and passes over the answers to requests that met the old load. */
    private void jump(double to, LatencyStats reading, String why, long now, double pauseNanos) {
        double before = Math.min(limit(), 2 * reading.level());
        move(to, why);
        window.delay(Math.round(before + Math.min(before, limit) / 2), now, pauseNanos);
    }

    private void move(double to, String why) {
        limit = Math.max(options.minLimit(), Math.min(options.maxLimit(), to));
        reason = why;
        window = new SampleWindow();
    }
}
