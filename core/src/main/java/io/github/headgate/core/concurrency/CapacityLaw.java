package io.github.headgate.core.concurrency;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.signal.Figures;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Holds a short queue at the upstream: long enough that no worker idles, and no longer.
 *
 * <p>The baseline is the latency with no queue. By Little's law the upstream has {@code in flight x baseline /
 * latency} workers, and the limit is that number with some headroom. While latency stays at the baseline the limit
 * is twice the number in flight. Only an {@link Experiment} raises the baseline, so lasting overload cannot drag it
 * up.
 */
final class CapacityLaw implements LimitLaw {

    private static final double PRECISION = 0.06;
    private static final double EXPERIMENT_PRECISION = 0.09;
    private static final double NOTABLE_SHEDDING = 0.01;
    private static final int LONGEST_REST = 48;

    private final AdaptiveConcurrencyLimitOptions options;
    private final Brink brink = new Brink();
    private double limit;
    private String reason = "the initial limit";

    private @Nullable SampleWindow window;
    private @Nullable Reading baseline;
    private @Nullable Experiment experiment;

    /** Outcomes to pass over after a cut, because their requests met the old queue. */
    private long stale;

    private long steppedAt;
    private long settleNanos = Long.MIN_VALUE;

    private double spare;
    private double queueLimit;
    private int calmWindows;
    private int steadyWindows;
    private int rest = 4;
    private boolean provisional = true;
    private long restStart;
    private double restNanos;

    CapacityLaw(AdaptiveConcurrencyLimitOptions options, int limit) {
        this.options = options;
        this.limit = limit;
    }

    @Override
    public int limit() {
        return options.clamp(Math.min(brink.cap(), (int) Math.round(limit)));
    }

    @Override
    public String reason() {
        return brink.cap() < Math.round(limit) ? "upstream refuses more than " + brink.cap() + " at once" : reason;
    }

    @Override
    public void onShed(int sparePlaces) {
        if (window != null) {
            window.addShed(sparePlaces);
        }
    }

    @Override
    public void onSample(Sample sample, long now) {
        brink.onSample(sample);
        if (stale > 0 || now - steppedAt < settleNanos) {
            stale = Math.max(0, stale - 1);
            return;
        }
        settleNanos = Long.MIN_VALUE;
        if (window == null) {
            window = new SampleWindow(now);
        }
        window.add(sample, baseline == null ? Double.MAX_VALUE : 2 * baseline.memory());
        if (window.isUsable(now) && decide(window, now)) {
            brink.onWindow(window, options.failureThreshold(), (int) Math.round(limit));
            window = stale > 0 ? null : new SampleWindow(now);
        }
    }

    /** False if the window should stay open. */
    private boolean decide(SampleWindow window, long now) {
        if (window.isFailing()) {
            experiment = null;
            queueLimit = 0;
            move(Math.min(limit(), window.peak() > 0 ? window.peak() : limit) / 2, "most calls fail");
            return true;
        }
        Reading reading = window.reading();
        if (baseline == null) {
            baseline = reading;
        }
        double memory = Math.max(reading.memory(), baseline.memory());
        if (experiment != null) {
            boolean ready = window.isPrecise(now, EXPERIMENT_PRECISION, memory);
            if (ready) {
                conclude(experiment, baseline, window, reading, now);
            }
            return ready;
        }
        boolean precise = window.isPrecise(now, PRECISION, 2 * memory);
        boolean shedding = window.shedShare() > NOTABLE_SHEDDING;
        if (provisional && reading.logVariance() >= 0.95 * baseline.logVariance()) {
            baseline = reading;
        }
        
        if (precise && baseline.isSlowerThan(reading)) {
            baseline = reading;
            rest = 4;
            restNanos = 0;
            if (shedding && queueLimit > 0) {
                begin(baseline, reading, now);
                return true;
            }
        }
        double above = reading.above(baseline);
        if (precise ? !reading.isSlowerThan(baseline) : shedding && above + reading.noise(baseline) / 2 < 0.2 && (above > -0.3 || queueLimit == 0)) {
            if (precise) {
                provisional &= ++steadyWindows < 4;
                refine(baseline, reading);
            }
            steadyWindows = shedding ? 0 : steadyWindows;
            relax(window, reading);
            return true;
        }
        double target = target(baseline, window, reading);
        double doubt = 2 * Math.sqrt(reading.variance() / reading.count());
        boolean flooded = reading.isSlowerThan(baseline) && reading.level() > (1.3 + doubt) * target;
        if (!precise && !flooded) {
            return false;
        }
        calmWindows = 0;
        spare = window.spare();
        boolean unexplained = queueLimit == 0 || target < queueLimit / 2;
        if ((flooded || shedding) && (unexplained || now - restStart >= restNanos)) {
            begin(baseline, reading, now);
        } else if (flooded) {
            step(target + spare, reading, holding(baseline, reading));
        } else {
            move((limit + target + spare) / 2, holding(baseline, reading));
        }
        return true;
    }

    private void begin(Reading known, Reading reading, long now) {
        provisional = false;
        experiment = new Experiment(known, reading);
        restStart = now;
        step(Math.min(limit, experiment.level() + spare / 2), reading, "testing whether latency of " + shown(reading) + " is a queue");
    }

    private void refine(Reading known, Reading reading) {
        if (known.count() < 2000 * Math.max(0.25, known.variance())) {
            baseline = known.pooledWith(reading);
        }
    }

    private void relax(SampleWindow window, Reading reading) {
        if (++calmWindows >= 8 || reading.level() > 1.5 * queueLimit) {
            queueLimit = 0;
        }
        double wanted = Math.max(2 * reading.level() + 5 + window.spare(), (1.5 + window.shedShare() / 2) * window.peak());
        double kept = Math.max(0.95 * limit, Math.min(limit, options.initialLimit()));
        move(Math.max(wanted, kept), "latency shows no queue");
    }

    /** The nearer demand is to capacity, the longer the queue must be to bridge the gaps between arrivals. */
    private static double target(Reading baseline, SampleWindow window, Reading reading) {
        double workers = reading.level() * Math.min(1, baseline.mean() / reading.mean());
        double nearness = Math.pow(1 - window.shedShare(), 2);
        return workers * (1.5 + 0.3 * nearness) + 1 + 4 * nearness * Math.sqrt(1 + baseline.variance());
    }

    private void step(double to, Reading reading, String why) {
        double before = Math.min(limit(), 2 * reading.level());
        move(to, why);
        stale = Math.round(before + Math.min(before, limit) / 2);
    }

    private void conclude(Experiment running, Reading known, SampleWindow window, Reading reading, long now) {
        Experiment.Verdict verdict = running.judge(reading, window.shedShare() > NOTABLE_SHEDDING);
        if (verdict == Experiment.Verdict.OPEN) {
            if (running.level() > reading.level()) {
                steppedAt = now;
                settleNanos = (long) (0.8 * running.finding().memory());
            }
            step(running.level() + spare / 2, reading, reason);
            return;
        }
        experiment = null;
        Reading found = running.finding();
        if (verdict == Experiment.Verdict.QUEUE) {
            rest = Math.min(LONGEST_REST, 2 * rest);
            if (!found.isSlowerThan(known)) {
                refine(known, found);
            }
        } else {
            baseline = found;
            rest = 8;
        }
        if (verdict == Experiment.Verdict.SLOWER) {
            move(2 * running.highest() + 5 + spare, "upstream now takes " + shown(found) + " with no queue");
        } else {
            double to = Math.max(target(Objects.requireNonNull(baseline), window, found), found.isSlowerThan(baseline) ? 0 : found.level() / 0.55) + spare;
            step(to, reading, "latency fell with the load, so it was a queue");
        }
        queueLimit = limit;
        restNanos = (double) rest * (double) (now - restStart);
        restStart = now;
    }

    private static String holding(Reading baseline, Reading reading) {
        return "latency is " + shown(reading) + ", and " + shown(baseline) + " with no queue";
    }

    private static String shown(Reading reading) {
        return Figures.time(reading.mean() - SampleWindow.JITTER_NANOS);
    }

    private void move(double to, String why) {
        limit = Math.max(options.minLimit(), Math.min(options.maxLimit(), to));
        reason = why;
    }
}
