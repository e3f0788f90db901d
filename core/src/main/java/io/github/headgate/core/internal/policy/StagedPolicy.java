package io.github.headgate.core.internal.policy;

import io.github.headgate.core.internal.charge.BodyPrice;
import io.github.headgate.core.internal.hold.InFlightOptions;
import io.github.headgate.core.internal.override.Boost;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.remote.RuleIdentity;
import io.github.headgate.core.internal.remote.StoredKeys;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a policy needs beyond one check of a request's headers: its body, a place in flight, an estimate or a wait. Immutable. */
public final class StagedPolicy {

    /** {@code name} is what its keys start with. */
    public record InFlightLimit(String name, InFlightOptions options) {

        /** With the caller's boost, and at least one. */
        public long placesFor(Caller caller) {
            return Math.max(1, Gcra.scaled(options.limit(), Boost.factorFor(caller, options.selectors())));
        }
    }

    public final InFlightAndWaits options;
    public final List<InFlightLimit> inFlight;

    /** Those that its {@code body:} selectors name. */
    public final Set<String> bodyFields;

    public final boolean countsTokens;

    /** Whether the amount of any of its charges is in the response's body. */
    public final boolean meters;

    private final IdentityHashMap<CompiledRule, Duration> waits = new IdentityHashMap<>();

    /** {@code selectors} are all that the policy uses anywhere. */
    public StagedPolicy(
            String policy,
            List<CompiledRule> rules,
            List<ActiveQuota> quotas,
            InFlightAndWaits options,
            List<Selector> selectors) {
        this.options = options;
        for (int i = 0; i < Math.min(rules.size(), options.ruleWaits().size()); i++) {
            waits.put(rules.get(i), options.ruleWaits().get(i));
        }
        Map<List<Selector>, Integer> seen = new HashMap<>();
        inFlight = options.inFlight().stream()
                .map(limit -> {
                    List<Selector> plain = limit.selectors().stream()
                            .map(ExtendedSelectors::plain)
                            .toList();
                    RuleIdentity identity =
                            new RuleIdentity(policy, plain, null, seen.merge(plain, 1, Integer::sum) - 1);
                    return new InFlightLimit("in-flight:" + StoredKeys.nameOf(identity), limit);
                })
                .toList();
        bodyFields = selectors.stream()
                .flatMap(selector -> Stream.ofNullable(ExtendedSelectors.bodyField(selector)))
                .collect(Collectors.toUnmodifiableSet());
        List<BodyPrice> prices = Stream.concat(
                        rules.stream().map(CompiledRule::price), quotas.stream().map(ActiveQuota::price))
                .filter(Objects::nonNull)
                .toList();
        countsTokens = prices.stream().anyMatch(BodyPrice.Tokens.class::isInstance);
        meters = !prices.isEmpty();
    }

    public boolean isNeeded() {
        return meters || !bodyFields.isEmpty() || !options.equals(InFlightAndWaits.NONE);
    }

    public long maxWaitNanos(CompiledRule rule) {
        return waits.getOrDefault(rule, Duration.ZERO).toNanos();
    }
}
