package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.rate.ActiveRule;
import io.github.headgate.core.internal.rate.SharedRule;
import java.util.List;

/** One rule of a policy's {@code rate-limits}, as a plan applies it. */
final class RateLimit extends Limit {

    final ActiveRule rule;

    /** Among the plan's rate limits, the most specific first. */
    final int order;

    final long cost;
    final long maxWaitNanos;

    /** What a request spends when it is admitted, unless it reserves an estimate. */
    final long upfront;

    RateLimit(AppliedPolicy policy, ActiveRule rule, int order, Plan plan) {
        super(policy, rule.identity(), rule.options(), List.of(policy), plan);
        this.rule = rule;
        this.order = order;
        this.cost = rule.options().cost();
        this.maxWaitNanos =
                plan.extent == Plan.Extent.ALL ? rule.options().maxWait().toNanos() : 0;
        this.upfront = rule.options().charge() == null ? cost : 0;
    }

    static boolean selectsAddress(List<Selector> selectors) {
        return Selector.anyIs(Selector.Kind.IP, selectors);
    }

    @Override
    Claim claim(Round round) {
        SharedRule inStore = rule.shared();
        return inStore == null ? new RateClaim(this, round) : new SharedRateClaim(this, inStore, round);
    }

    @Override
    boolean appliesWithoutConsumer() {
        return upfront > 0 && !needsBody && selectsAddress(selectors);
    }

    @Override
    long lockRank() {
        return rule.table().lockRank;
    }

    @Override
    Milestone endsAt() {
        return price == null ? Milestone.RESPONSE : Milestone.BODY;
    }

    @Override
    Role roleBeforeBody() {
        if (price != null) {
            return Role.ADVISE; // How long the client has to wait depends on its prompt.
        }
        // A turn is booked last, so that the request leaves when it comes.
        return maxWaitNanos > 0 || charge != null ? Role.TEST : Role.TAKE;
    }
}
