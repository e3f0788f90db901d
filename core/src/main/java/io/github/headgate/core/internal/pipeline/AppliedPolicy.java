package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.rate.PolicyRules;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.signal.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A policy as it applies to one request, with the permit that the request holds under it. */
public final class AppliedPolicy implements PolicyRules {

    final ActivePolicy policy;
    final String service;

    /** Read once, so that an override that expires in the middle of a request does not change its treatment. */
    final boolean dryRun;

    /** Written only while the request is being decided. The permit itself may be released from any thread. */
    @Nullable
    HeldPermit permit;

    public AppliedPolicy(ActivePolicy policy, String service, boolean dryRun) {
        this.policy = policy;
        this.service = service;
        this.dryRun = dryRun;
    }

    public ActivePolicy policy() {
        return policy;
    }

    @Override
    public List<CompiledRule> rules() {
        return policy.rules;
    }

    @Override
    public double factor() {
        return policy.factorFor(service);
    }

    @Override
    public boolean isDryRun() {
        return dryRun;
    }

    /** A request that stays inside the gateway has no service, and takes no permit. */
    boolean limitsConcurrency() {
        return policy.concurrency != null && !service.isEmpty();
    }

    void recordOutcome(Outcome outcome, long latencyNanos) {
        if (permit != null) {
            permit.record(outcome, latencyNanos);
        }
        policy.recordOutcome(service, outcome, latencyNanos);
    }

    void releaseAtHeaders() {
        if (policy.concurrency != null
                && policy.concurrency.releaseOn() == AdaptiveConcurrencyLimitOptions.ReleaseOn.HEADERS) {
            release();
        }
    }

    void release() {
        if (permit != null) {
            permit.release();
        }
    }
}
