package io.github.headgate.core.internal.adaptive;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.signal.Countdown;
import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.policy.Ticker;
import java.time.Duration;

/** The factor of one policy, or of one of its services: a law, and the pause that an upstream may ask for. */
final class Factor {

    private final Ticker ticker;
    private final MovingAverages means;
    private final Countdown backoff;
    private volatile AdaptiveOptions options;
    private volatile FactorLaw law;
    private volatile Duration askedFor = Duration.ZERO;

    Factor(AdaptiveOptions options, Ticker ticker, long compiledAt) {
        this.ticker = ticker;
        this.means = new MovingAverages(compiledAt);
        this.backoff = new Countdown(ticker);
        this.options = options;
        this.law = lawFor(options, options.clamp(1), compiledAt);
    }

    private static FactorLaw lawFor(AdaptiveOptions options, double initial, long now) {
        return switch (options.algorithm()) {
            case EWMA -> new EwmaLaw(initial);
            case CAPACITY -> new CapacityFactorLaw(initial, now);
        };
    }

    /** Carries the factor over, into the new bounds. */
    void reconfigure(AdaptiveOptions fresh) {
        double carried = fresh.clamp(law.factor(options));
        if (fresh.algorithm() != options.algorithm()) {
            law = lawFor(fresh, carried, ticker.read());
        }
        options = fresh;
        law.set(carried);
    }

    double value() {
        return backoff.nanosLeft() > 0 ? options.minFactor() : law.factor(options);
    }

    void record(Outcome outcome, long latencyNanos) {
        long now = ticker.read();
        AdaptiveOptions current = options;
        means.add(outcome, latencyNanos, now, current.ewmaWindow());
        law.onOutcome(outcome, latencyNanos, now, means, current);
    }

    void recordLimited() {
        law.onLimited();
    }

    void backOff(Duration wait) {
        AdaptiveOptions current = options;
        askedFor = wait.compareTo(current.maxBackoff()) < 0 ? wait : current.maxBackoff();
        backoff.extendTo(askedFor);
        law.set(current.minFactor());
    }

    FactorState state() {
        long left = backoff.nanosLeft();
        String reason = left > 0
                ? "upstream asked for " + Figures.time((double) askedFor.toNanos())
                : law.reason(means, options);
        return new FactorState(value(), means.errorRate(), means.latencyNanos() / 1e6, Duration.ofNanos(left), reason);
    }
}
