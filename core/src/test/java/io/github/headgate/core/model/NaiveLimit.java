package io.github.headgate.core.model;

import static io.github.headgate.core.rate.Rules.BODY_USER;

import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.InFlightOptions;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One limit of one policy, as the model sees it.
 *
 * @param id what a request pays once, and what its counts are kept under
 * @param options a rate limit's, a quota's, an in-flight limit's or a concurrency limit's
 */
record NaiveLimit(Policy policy, String id, Object options) {

    static List<NaiveLimit> of(Policy policy) {
        List<NaiveLimit> limits = new ArrayList<>();
        policy.rateLimits()
                .forEach(rule -> limits.add(new NaiveLimit(policy, policy.name() + " rate " + limits.size(), rule)));
        policy.inFlight()
                .forEach(places ->
                        limits.add(new NaiveLimit(policy, policy.name() + " places " + limits.size(), places)));
        policy.quotas().forEach(quota -> limits.add(new NaiveLimit(policy, quota.name(), quota)));
        if (policy.concurrency() != null) {
            limits.add(new NaiveLimit(policy, policy.name() + " permits", policy.concurrency()));
        }
        return limits;
    }

    static boolean needsBody(KeyedLimit limit) {
        return limit.price() != null || limit.selectors().contains(BODY_USER);
    }

    boolean needsBody() {
        return options instanceof KeyedLimit keyed && needsBody(keyed);
    }

    boolean isDry() {
        return policy.dryRun();
    }

    boolean isRate() {
        return options instanceof RateRule;
    }

    boolean isQuota() {
        return options instanceof QuotaOptions;
    }

    boolean isPlace() {
        return options instanceof InFlightOptions;
    }

    boolean isPermit() {
        return options instanceof AdaptiveConcurrencyLimitOptions;
    }

    boolean countsTokens() {
        return options instanceof KeyedLimit keyed && keyed.price() != null;
    }

    /** A rate limit that is paid at once, by what the headers say. */
    boolean isPlainRate() {
        return options instanceof RateRule rule
                && rule.charge() == null
                && rule.maxWait().isZero()
                && !needsBody();
    }

    boolean selects(Selector selector) {
        return options instanceof KeyedLimit keyed && keyed.selectors().contains(selector);
    }

    /** Whether all clients spend from the same budget. */
    boolean isCommon() {
        return !selects(Selector.IP) && !selects(Selector.CREDENTIAL) && !selects(BODY_USER);
    }

    Charge charge() {
        return options instanceof KeyedLimit keyed ? keyed.charge() : null;
    }

    long cost() {
        return options instanceof RateRule rule
                ? rule.cost()
                : options instanceof QuotaOptions quota ? quota.cost() : 1;
    }

    /** The most that it holds at once. */
    long size() {
        if (options instanceof RateRule rule) {
            return rule.windows().get(0).burst();
        }
        if (options instanceof AdaptiveConcurrencyLimitOptions permits) {
            return permits.initialLimit();
        }
        return options instanceof QuotaOptions quota ? quota.limit() : ((InFlightOptions) options).limit();
    }

    /** In milliseconds. */
    long maxWait() {
        if (options instanceof AdaptiveConcurrencyLimitOptions permits) {
            return permits.maxWait() == null ? 0 : permits.maxWait().toMillis();
        }
        return options instanceof RateRule rule
                ? rule.maxWait().toMillis()
                : ((InFlightOptions) options).maxWait().toMillis();
    }

    Milestone endsAt() {
        if (options instanceof AdaptiveConcurrencyLimitOptions permits) {
            return permits.releaseOn() == AdaptiveConcurrencyLimitOptions.ReleaseOn.BODY
                    ? Milestone.END
                    : Milestone.UPSTREAM_HEADERS;
        }
        return isPlace() || countsTokens() ? Milestone.BODY : Milestone.RESPONSE;
    }

    String keyOf(Scenario.Client client, Placement route) {
        if (!(options instanceof KeyedLimit keyed)) {
            return id + " " + route.service();
        }
        Caller caller = client.callerOn(route);
        return id + " "
                + keyed.selectors().stream()
                        .map(selector -> Objects.requireNonNullElse(caller.valueOf(selector), client.address()))
                        .toList();
    }
}
