package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A policy's concurrency limit: for the service, or for the one instance of it that a load balancer has picked. */
final class PermitLimit extends Limit {

    /** Each pick runs the balancer again. So few find room if a third of the instances have it, 94 times in 100. */
    private static final int MOST_PICKS = 7;

    final AdaptiveConcurrencyLimitOptions options;

    /** Null for the service's own limiter. */
    final @Nullable String instance;

    /** Whether to have another instance picked, rather than wait or refuse, if this one is full. */
    final boolean steers;

    PermitLimit(AppliedPolicy policy, AdaptiveConcurrencyLimitOptions options) {
        this(policy, options, null, false);
    }

    private PermitLimit(
            AppliedPolicy policy, AdaptiveConcurrencyLimitOptions options, @Nullable String instance, boolean steers) {
        super(policy, "permit:" + policy.name(), policy.dryRun() ? List.of() : options.fairShare());
        this.options = options;
        this.instance = instance;
        this.steers = steers;
    }

    /** The number of picks is odd, so that with round robin over two full instances not all requests wait for one. */
    PermitLimit atInstance(String service, String name, int picks) {
        InstanceLimiters instances = policy.policy().instancesOf(service);
        instances.of(name);
        return new PermitLimit(
                policy, options, name, options.steer() && picks < Math.min(MOST_PICKS, 2 * instances.size() + 1));
    }

    ConcurrencyLimiter limiterFor(RequestView request) {
        String service = request.placement().service();
        return instance == null
                ? policy.policy().limiterFor(service)
                : policy.policy().instancesOf(service).of(instance);
    }

    @Override
    Claim claim(Round round) {
        return new PermitClaim(this, round);
    }

    /** A dry run is asked after every live limiter. */
    @Override
    long lockRank() {
        return dryRun ? PERMIT_RANK + 1 : PERMIT_RANK;
    }

    @Override
    Milestone endsAt() {
        return options.releaseOn() == AdaptiveConcurrencyLimitOptions.ReleaseOn.HEADERS
                ? Milestone.UPSTREAM_HEADERS
                : Milestone.END;
    }

    @Override
    Role roleBeforeBody() {
        return Role.SKIP;
    }
}
