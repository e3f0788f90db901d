package io.github.headgate.core.internal.adaptive;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.signal.Outcome;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Gathers outcomes into windows without a lock, and lets a {@link RateController} decide at the end of each.
 *
 * <p>The thread that closes a window owns the controller for that moment. Others do not wait for it; their outcomes
 * go to the next window.
 */
final class CapacityFactorLaw implements FactorLaw {

    /** A shorter window would measure the jitter of a quick upstream. */
    private static final long SHORTEST_NANOS = 100_000_000;

    /** So many outcomes give a mean that is good to about a tenth. */
    private static final int ENOUGH = 30;

    /** So many will do when latency is over the ceiling or traffic is light. */
    private static final int FEWEST = 5;

    private final AtomicDouble factor;
    private final RateController controller = new RateController();
    private final AtomicBoolean closing = new AtomicBoolean();
    private final AtomicLong outcomes = new AtomicLong();
    private final AtomicLong errors = new AtomicLong();
    private final AtomicDouble latencySum = new AtomicDouble(0);
    private volatile long start;
    private volatile long lastOutcome;
    private volatile boolean limited;

    CapacityFactorLaw(double initial, long now) {
        factor = new AtomicDouble(initial);
        start = now;
        lastOutcome = now;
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
    public void onLimited() {
        // Read first, so that a flood of refusals does not fight over a cache line.
        if (!limited) {
            limited = true;
        }
    }

    @Override
    public void onOutcome(Outcome outcome, long latencyNanos, long now, MovingAverages means, AdaptiveOptions options) {
        long quiet = now - lastOutcome - latencyNanos;
        lastOutcome = now;
        if (outcome == Outcome.ERROR) {
            errors.incrementAndGet();
        } else if (quiet > options.ewmaWindow().toNanos()) {
            forget(quiet, options);
        }
        latencySum.update(1, (double) latencyNanos, 0, Double.MAX_VALUE);
        outcomes.incrementAndGet();
        if (isDue(now, options) && closing.compareAndSet(false, true)) {
            try {
                close(now, options);
            } finally {
                closing.set(false);
            }
        }
    }

    /** What held the factor down before a quiet spell may be long gone. */
    private void forget(long quietNanos, AdaptiveOptions options) {
        double kept =
                Math.exp(-(double) quietNanos / (double) options.ewmaWindow().toNanos());
        if (factor.get() < 1) {
            factor.update(kept, 1 - kept, options.minFactor(), options.maxFactor());
        }
    }

    private boolean isDue(long now, AdaptiveOptions options) {
        long count = outcomes.get();
        long age = now - start;
        double latency = latencySum.get() / (double) count;
        double ceiling = controller.ceiling(options);
        boolean urgent = latency > ceiling || age >= options.ewmaWindow().toNanos();
        return count >= (urgent ? FEWEST : ENOUGH)
                && age >= SHORTEST_NANOS
                && age
                        >= Math.max(
                                latency, controller.isAlarming(latency, options) && count >= ENOUGH ? 0 : ceiling / 2);
    }

    private void close(long now, AdaptiveOptions options) {
        if (!isDue(now, options)) {
            return;
        }
        double age = (double) (now - start);
        start = now;
        double count = (double) outcomes.getAndSet(0);
        double errorShare = Math.min(1, (double) errors.getAndSet(0) / count);
        double latency = latencySum.getAndSet(0) / count;
        boolean wasLimited = limited;
        limited = false;
        double change = controller.change(age, count, errorShare, latency, wasLimited, options);
        // Only demand takes the factor above 1: a quota that nobody reaches says nothing about a larger one.
        double most = wasLimited ? options.maxFactor() : options.clamp(Math.max(1, factor.get()));
        factor.update(change, 0, options.minFactor(), most);
    }

    @Override
    public String reason(MovingAverages means, AdaptiveOptions options) {
        return controller.reason(factor.get(), options);
    }
}
