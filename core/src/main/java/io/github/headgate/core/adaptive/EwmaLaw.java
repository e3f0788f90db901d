package io.github.headgate.core.adaptive;

import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.signal.Figures;
import io.github.headgate.core.signal.Outcome;

/** Each outcome multiplies the factor by 0.95 while either mean is over its threshold, and otherwise by 1.01. */
final class EwmaLaw implements FactorLaw {

    private final AtomicDouble factor;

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
        boolean suffering = isFailing(means, options) || isSlow(means, options);
        factor.update(suffering ? 0.95 : 1.01, 0, options.minFactor(), options.maxFactor());
    }

    @Override
    public String reason(MovingAverages means, AdaptiveOptions options) {
        if (isFailing(means, options)) {
            return "error rate " + Figures.percent(means.errorRate()) + " is over "
                    + Figures.percent(options.errorThreshold());
        }
        if (isSlow(means, options)) {
            return "latency " + Figures.time(means.latencyNanos()) + " is over "
                    + Figures.time((double) options.latencyThreshold().toNanos());
        }
        return "upstream is healthy";
    }

    private static boolean isFailing(MovingAverages means, AdaptiveOptions options) {
        return means.errorRate() > options.errorThreshold();
    }

    private static boolean isSlow(MovingAverages means, AdaptiveOptions options) {
        return means.latencyNanos() > options.latencyThreshold().toNanos();
    }
}
