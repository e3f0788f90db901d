package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.Pricing;

/**
 * What a request pays in a rate limit, beside one that pays the plain price.
 *
 * @param factor the multiple of the quota that is in force for it. It has the next two and the policy's factor in it
 * @param scale the client's own multiple
 * @param sharedBy the instances among which the quota is divided while the shared store is unreachable; otherwise 1
 */
record RatePrice(double factor, double scale, int sharedBy, Pricing pricing) {

    private static final RatePrice PLAIN = new RatePrice(1, 1, 1, Pricing.PLAIN);

    static RatePrice of(Limit limit, RequestView request) {
        double factor = limit.policy.policy().factorFor(request.placement().service());
        if (factor == 1
                && request.consumerSettings() == null
                && request.groupSettings() == null
                && request.boost() == null) {
            return PLAIN;
        }
        double scale = Boost.scaleFor(request, limit.selectors);
        double boost = Boost.ofKeyOwner(request, limit.selectors);
        return new RatePrice(
                factor * scale, scale, 1, factor >= 1 && boost == 1 ? Pricing.PLAIN : new Pricing(factor, boost));
    }

    RatePrice dividedAmong(int instances) {
        return new RatePrice(factor * sharedBy / instances, scale, instances, pricing);
    }

    /** By the time the store is told of an outage, the policy's factor may be back, so it is told of no surcharge. */
    double plainFactor() {
        return factor * sharedBy / pricing.reduction;
    }

    /** In ticks; zero or less if there is room for {@code need} now. */
    long waitFor(Gcra window, long debt, long need) {
        return window.waitFor(debt + window.reserve(need, sharedBy, scale));
    }

    long remaining(Gcra window, long debt, long cost) {
        return window.remaining(debt + window.reserve(cost, sharedBy, scale), factor, scale);
    }
}
