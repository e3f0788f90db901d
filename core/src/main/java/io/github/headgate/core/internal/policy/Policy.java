package io.github.headgate.core.internal.policy;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A named bundle of limits. A null {@code adaptive} or {@code concurrency} is switched off. */
public record Policy(
        String name,
        boolean dryRun,
        Set<String> replaces,
        boolean requireConsumer,
        List<RateRule> rateLimits,
        List<QuotaOptions> quotas,
        List<InFlightOptions> inFlight,
        @Nullable AdaptiveOptions adaptive,
        @Nullable AdaptiveConcurrencyLimitOptions concurrency,
        @Nullable Priority priority,
        Conditions when,
        Conditions unless) {

    public static final int MAX_RULES = 32;

    public Policy {
        replaces = Set.copyOf(replaces);
        rateLimits = List.copyOf(rateLimits);
        quotas = List.copyOf(quotas);
        inFlight = List.copyOf(inFlight);
        Require.that(rateLimits.size() <= MAX_RULES, "a policy has at most 32 rate limits");
    }

    /** A live, unconditional policy of rate limits alone. */
    public static Policy of(String name, RateRule... rateLimits) {
        return new Policy(
                name,
                false,
                Set.of(),
                false,
                List.of(rateLimits),
                List.of(),
                List.of(),
                null,
                null,
                null,
                Conditions.NONE,
                Conditions.NONE);
    }

    /** The names of the policies that these switch off while they apply. A dry run switches none off. */
    public static Set<String> replacedBy(Stream<Policy> applying) {
        return applying.filter(policy -> !policy.dryRun)
                .flatMap(policy -> policy.replaces.stream())
                .collect(Collectors.toSet());
    }

    /** Its rate limits, quotas and in-flight limits. */
    public Stream<KeyedLimit> keyedLimits() {
        return Stream.<Stream<? extends KeyedLimit>>of(
                        rateLimits.stream(), quotas.stream().filter(QuotaOptions::hasLimit), inFlight.stream())
                .flatMap(limits -> limits);
    }

    /** All that it uses anywhere. */
    public Stream<Selector> selectors() {
        return Stream.concat(
                keyedLimits().flatMap(limit -> limit.selectorsRead().stream()),
                Stream.ofNullable(concurrency).flatMap(limit -> limit.fairShare().stream()));
    }

    /** The fields of the body that its conditions test. */
    public Stream<String> testedFields() {
        return Stream.concat(when.body().keySet().stream(), unless.body().keySet().stream());
    }

    /** Whether any limit is counted in the store that a fleet shares. */
    public boolean isShared() {
        return keyedLimits().anyMatch(limit -> limit.store() == Store.REDIS);
    }

    /** Whether it matters who a request's consumer is. */
    public boolean needsConsumer() {
        return requireConsumer
                || when.testConsumer()
                || unless.testConsumer()
                || selectors()
                        .anyMatch(
                                selector -> selector.kind().namesConsumer() || selector.kind() == Selector.Kind.CLAIM);
    }

    public Policy withStore(Store store) {
        return new Policy(
                name,
                dryRun,
                replaces,
                requireConsumer,
                rateLimits.stream().map(rule -> rule.withStore(store)).toList(),
                quotas.stream().map(quota -> quota.withStore(store)).toList(),
                inFlight.stream().map(places -> places.withStore(store)).toList(),
                adaptive,
                concurrency,
                priority,
                when,
                unless);
    }

    /** Without the limits that depend on how long requests take, on how the upstream fares, or on its responses' bodies. */
    public Policy withoutUpstream(boolean knowsConsumers) {
        return new Policy(
                name,
                dryRun,
                replaces,
                requireConsumer && knowsConsumers,
                rateLimits.stream().filter(rule -> rule.price() == null).toList(),
                quotas.stream().filter(quota -> quota.price() == null).toList(),
                List.of(),
                null,
                null,
                priority,
                when,
                unless);
    }
}
