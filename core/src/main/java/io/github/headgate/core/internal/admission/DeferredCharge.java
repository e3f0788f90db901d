package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Estimate;
import io.github.headgate.core.internal.charge.KeyHistory;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.core.internal.policy.BodyPrice;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.rate.ActiveRule;
import io.github.headgate.core.internal.rate.SharedRule;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.internal.usage.QuotaKey;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.Usage;
import io.github.headgate.core.internal.usage.UsageRow;
import org.jspecify.annotations.Nullable;

/**
 * What a job counts in one limit until its result is read. It has all that any instance needs to settle it on the
 * key that started the job.
 */
public sealed interface DeferredCharge {

    /** Empty if it is not known, or does not matter. */
    String model();

    long reserved();

    /**
     * Corrects the count. It must be called only once in the whole fleet.
     *
     * @param result null for a job that nobody has read, which pays what it reserved
     */
    void settle(RateLimitEngine engine, @Nullable BodyReceipt result);

    private static long costOf(
            DeferredCharge charge, KeyedLimit limit, RateLimitEngine engine, @Nullable BodyReceipt result) {
        BodyPrice price = limit.price();
        if (price == null || result == null) {
            return charge.reserved();
        }
        String model = charge.model().isEmpty() ? null : charge.model();
        Estimate.Cost cost = new Estimate(price, engine.policySet().prices(), model, 1, Prompt.UNKNOWN, KeyHistory.NONE)
                .cost(result);
        return cost.estimated() ? charge.reserved() : Math.min(Usage.MOST, cost.amount());
    }

    /** The meters hear of a job's tokens once, however many limits it pays. */
    record OnMeters(String model) implements DeferredCharge {
        @Override
        public long reserved() {
            return 0;
        }

        @Override
        public void settle(RateLimitEngine engine, @Nullable BodyReceipt result) {
            if (result != null) {
                engine.state().countTokens(engine.policySet().prices(), model.isEmpty() ? null : model, result);
            }
        }
    }

    /**
     * In a rate limit.
     *
     * @param fingerprint the key in the table of the process that admitted the request, which alone has a local budget */
    record OnRate(String model, long reserved, String rule, String storedKey, long fingerprint, double factor)
            implements DeferredCharge {
        @Override
        public void settle(RateLimitEngine engine, @Nullable BodyReceipt result) {
            engine.policies().stream()
                    .flatMap(policy -> policy.rules().stream())
                    .filter(active -> active.name().equals(rule))
                    .forEach(active -> add(active, costOf(this, active.options(), engine, result) - reserved, engine));
        }

        private void add(ActiveRule active, long amount, RateLimitEngine engine) {
            SharedRule shared = active.shared();
            Pricing pricing = Pricing.PLAIN.withBoostUnknown();
            if (shared != null) {
                shared.adjust(fingerprint, storedKey, amount / factor, pricing);
                engine.state().store().flush();
            } else if (amount > 0) {
                active.table().charge(fingerprint, amount, factor);
            } else {
                active.table().refund(fingerprint, -amount, factor, pricing);
            }
        }
    }

    /**
     * In a quota.
     *
     * @param count its {@code used} is what was reserved
     * @param time of the request, in epoch seconds
     */
    record OnQuota(String model, UsageRow count, QuotaKey withSplit, long time) implements DeferredCharge {
        @Override
        public long reserved() {
            return count.used();
        }

        @Override
        public void settle(RateLimitEngine engine, @Nullable BodyReceipt result) {
            engine.policies().stream()
                    .flatMap(policy -> policy.quotas().stream())
                    .filter(quota -> quota.id().equals(count.quota()))
                    .findFirst()
                    .ifPresent(quota -> {
                        long cost = costOf(this, quota.options(), engine, result);
                        QuotaTerms terms = quota.termsOf(count, time);
                        quota.store().add(terms, count.period(), cost - reserved());
                        quota.statistics().spent.add(cost);
                        engine.state()
                                .bill(
                                        quota,
                                        terms,
                                        withSplit,
                                        count.period(),
                                        new EngineState.Billed(cost - reserved(), cost, 0));
                    });
        }
    }
}
