package io.github.headgate.client;

import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Selector;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What must be known of a request before one policy can be applied to it, worked out once for each generation. */
record PolicyNeeds(
        @Nullable ConditionSet when, @Nullable ConditionSet unless, boolean identity, List<Selector> resolvers) {

    static PolicyNeeds of(Policy policy, String basePath) {
        List<Selector> selectors = new ArrayList<>();
        policy.rateLimits().forEach(rule -> selectors.addAll(rule.selectors()));
        if (policy.concurrency() != null) {
            selectors.addAll(policy.concurrency().fairShare());
        }
        return new PolicyNeeds(
                policy.when().isEmpty() ? null : new ConditionSet(policy.when(), basePath),
                policy.unless().isEmpty() ? null : new ConditionSet(policy.unless(), basePath),
                ConditionSet.needsIdentity(policy.when())
                        || ConditionSet.needsIdentity(policy.unless())
                        || selectors.stream()
                                .map(Selector::kind)
                                .anyMatch(kind -> kind == Selector.Kind.CREDENTIAL || kind == Selector.Kind.CLAIM),
                selectors.stream()
                        .filter(selector -> selector.kind() == Selector.Kind.RESOLVER)
                        .distinct()
                        .toList());
    }

    boolean areMetBy(Facts facts, Identity caller) {
        return (when == null || when.holdFor(facts, caller)) && (unless == null || !unless.holdFor(facts, caller));
    }
}
