package io.github.headgate.core.internal.adaptive;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.core.internal.signal.Outcome;

/**
 * Each outcome multiplies the factor by 0.95 while either mean is over its threshold, and otherwise by 1.01.
 *
 * <p>A mean that is over its threshold because of a single outcome counts against that outcome alone, and not against
 * the good ones that follow it.
 */
final class EwmaLaw implements FactorLaw {

    private static final double CUT = 0.95;
    private static final double RISE = 1.01;

    private final AtomicDouble factor;
    private volatile boolean failing;
    private volatile boolean slow;

    EwmaLaw(double initial) {
        factor = new AtomicDouble(initial);
    }

    @Override
    public double factor(AdaptiveOptions options) {
        return factor.get();
    }

    @Override
    public void set(double value) {
        factor.set(value);
    }

    @Override
    public void onOutcome(Outcome outcome, long latencyNanos, long now, MovingAverages means, AdaptiveOptions options) {
        double longest = (double) options.latencyThreshold().toNanos();
        boolean isFailing = means.errorRate() > options.errorThreshold()
                && (outcome == Outcome.ERROR || means.errorRateWithoutWorst() > options.errorThreshold());
        boolean isSlow = means.latencyNanos() > longest
                && ((double) latencyNanos > longest || means.latencyWithoutWorst() > longest);
        failing = isFailing;
        slow = isSlow;
        factor.update(isFailing || isSlow ? CUT : RISE, 0, options.minFactor(), options.maxFactor());
    }

    @Override
    public String reason(MovingAverages means, AdaptiveOptions options) {
        if (failing) {
            return "error rate " + Figures.percent(means.errorRate()) + " is over "
                    + Figures.percent(options.errorThreshold());
        }
        if (slow) {
            return "latency " + Figures.time(means.latencyNanos()) + " is over "
                    + Figures.time((double) options.latencyThreshold().toNanos());
        }
        return FactorState.healthyAt(factor.get() / options.clamp(1));
    }
}
