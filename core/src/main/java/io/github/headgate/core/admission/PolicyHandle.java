package io.github.headgate.core.admission;

import io.github.headgate.core.concurrency.AdaptiveConcurrencyLimiter;
import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.pipeline.PolicyState;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.rate.Budgets;
import io.github.headgate.core.signal.Countdown;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What an operator can see of one policy, and do to it. */
public final class PolicyHandle extends Facade<ActivePolicy> {

    private final Generation generation;
    private final ActivePolicy active;
    private final PolicyState state;

    PolicyHandle(Generation generation, ActivePolicy active) {
        super(active);
        this.generation = generation;
        this.active = active;
        this.state = active.state();
    }

    public Policy policy() {
        return active.options();
    }

    public Snapshot snapshot() {
        Budgets budgets = budgets();
        Countdown dryRun = state.dryRun;
        return new Snapshot(
                counts(),
                budgets.liveKeys(),
                budgets.evictions(),
                budgets.untracked(),
                Duration.ofNanos(dryRun == null ? 0 : dryRun.nanosLeft()),
                pinInForce(),
                generation.controller.states(active.name()),
                generation.limiters.states(active.name()));
    }

    private Snapshot.@Nullable Pin pinInForce() {
        PolicyState.PinnedFactor pinned = state.pinned;
        long left = pinned == null ? 0 : pinned.time().nanosLeft();
        return pinned == null || left == 0 ? null : new Snapshot.Pin(pinned.factor(), Duration.ofNanos(left));
    }

    public Counts counts() {
        return new Counts(state.allowed.sum(), state.limited.sum(), state.shed.sum(), state.wouldReject.sum());
    }

    /** As written, or by an operator's override. */
    public boolean runsDry() {
        return active.isDryRun();
    }

    /** Null for a policy with no concurrency limit. */
    public @Nullable AdaptiveConcurrencyLimiter limiter(String service) {
        return generation.limiters.limiterFor(active.name(), service);
    }

    /** The name of the policy's limiters in telemetry. */
    public String limiterName() {
        AdaptiveConcurrencyLimitOptions concurrency = policy().concurrency();
        return concurrency == null || concurrency.name() == null ? active.name() : concurrency.name();
    }

    public Budgets budgets() {
        return generation.engine.budgets(active.name());
    }

    public double factorFor(String service) {
        return active.factorFor(service);
    }

    /** Heeds a pause that an upstream asked of another instance. */
    public void backOff(String service, Duration wait) {
        generation.controller.backOff(active.name(), service, wait);
    }

    /** Makes the policy a dry run for a while, across reloads; zero ends that. */
    public void suspend(Duration time) {
        boolean begins = !time.isZero() && !runsDry();
        state.dryRun = countdown(time);
        if (begins) {
            active.restartTrial();
        }
    }

    /** Holds the factor for a while, across reloads, whatever the upstream does or asks; zero time ends that. */
    public void pin(double factor, Duration time) {
        if (!(factor > 0 && Double.isFinite(factor))) {
            throw new IllegalArgumentException("A factor is finite and above 0");
        }
        state.pinned = new PolicyState.PinnedFactor(factor, countdown(time));
    }

    private Countdown countdown(Duration time) {
        Countdown countdown = new Countdown(generation.ticker);
        countdown.restart(time);
        return countdown;
    }
}
