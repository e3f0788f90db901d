package io.github.headgate.core.admission;

import io.github.headgate.core.concurrency.AdaptiveConcurrencyLimiter;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.rate.Budgets;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What an operator can see of one policy, and do to it. */
public final class PolicyHandle {

    private final Generation generation;
    private final Policy policy;
    private final Ledger ledger;

    PolicyHandle(Generation generation, ActivePolicy active) {
        this.generation = generation;
        this.policy = active.policy();
        this.ledger = active.ledger();
    }

    public Policy policy() {
        return policy;
    }

    public Snapshot snapshot() {
        Budgets budgets = budgets();
        long pinned = ledger.pin.nanosLeft();
        return new Snapshot(
                counts(),
                budgets.liveKeys(),
                budgets.evictions(),
                budgets.untracked(),
                Duration.ofNanos(ledger.suspension.nanosLeft()),
                pinned == 0 ? null : new Snapshot.Pin(ledger.pinnedFactor, Duration.ofNanos(pinned)),
                generation.controller().states(policy.name()),
                generation.limiters().states(policy.name()));
    }

    public Counts counts() {
        return new Counts(ledger.allowed.sum(), ledger.limited.sum(), ledger.shed.sum(), ledger.wouldReject.sum());
    }

    /** As written, or by an operator's override. */
    public boolean runsDry() {
        return new ActivePolicy(policy, ledger).runsDry();
    }

    /** Null for a policy with no concurrency limit. */
    public @Nullable AdaptiveConcurrencyLimiter limiter(String service) {
        return generation.limiters().limiterFor(policy.name(), service);
    }

    /** The name of the policy's limiters in telemetry. */
    public String limiterName() {
        String name = policy.concurrency() == null ? null : policy.concurrency().name();
        return name == null ? policy.name() : name;
    }

    public Budgets budgets() {
        return generation.engine().budgets(policy.name());
    }

    public double factorFor(String service) {
        return generation.factorFor(policy, ledger, service);
    }

    /** Heeds a pause that an upstream asked of another instance. */
    public void backOff(String service, Duration wait) {
        generation.controller().backOff(policy.name(), service, wait);
    }

    /** Runs the policy dry for a while, across reloads; zero ends that. */
    public void suspend(Duration time) {
        ledger.suspension.restart(time);
    }

    /** Holds the factor for a while, across reloads, whatever the upstream does or asks; zero time ends that. */
    public void pin(double factor, Duration time) {
        if (!(factor > 0 && Double.isFinite(factor))) {
            throw new IllegalArgumentException("A factor is finite and above 0");
        }
        ledger.pinnedFactor = factor;
        ledger.pin.restart(time);
    }
}
