package io.github.headgate.config;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Conditions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Scope;
import io.github.headgate.core.policy.Selector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one entry of {@code policies}. */
record PolicyReader(PolicyNames names, RuleReader rules) {

    @Nullable
    Policy read(String name, Node node) {
        int before = node.reading.mistakes().size();
        if (!name.matches("[A-Za-z0-9_-]{1,128}")) {
            node.refuse("Name a policy with up to 128 letters, digits, dashes and underscores.");
        }
        Node.Block block = node.block(HeadgateSchema.PolicyBlock.class);
        boolean dryRun = Values.flag(block.get("dry-run"), false);
        Set<String> replaces = Set.copyOf(names.read(block.get("replaces")));
        List<Node> ruleNodes = block.get("rate-limits").items();
        if (ruleNodes.size() > Policy.MAX_RULES) {
            block.get("rate-limits").refuse("Give a policy at most " + Policy.MAX_RULES + " rate limits.");
        }
        List<RateRule> rateLimits =
                ruleNodes.stream().map(rules::read).filter(Objects::nonNull).toList();
        AdaptiveOptions adaptive = ControlReader.adaptive(block.get("adaptive"));
        if (adaptive != null) {
            checkAdaptive(block, adaptive, rateLimits);
        }
        AdaptiveConcurrencyLimitOptions concurrency =
                ControlReader.concurrency(block.get("concurrency"), rules.selectors());
        Priority priority = Values.choice(block.get("priority"), Priority.class);
        Conditions when = ConditionsReader.read(block.get("when"));
        Conditions unless = ConditionsReader.read(block.get("unless"));
        return node.reading.unlessMistakenSince(
                before,
                () -> new Policy(name, dryRun, replaces, rateLimits, adaptive, concurrency, priority, when, unless));
    }

    private static void checkAdaptive(Node.Block policy, AdaptiveOptions adaptive, List<RateRule> rateLimits) {
        if (!policy.get("rate-limits").holdsAnything()) {
            policy.get("adaptive")
                    .refuse(
                            "The factor scales rate limits, and this policy has none. Add rate-limits, or use concurrency.");
        }
        if (adaptive.scope() == Scope.SERVICE
                && rateLimits.stream()
                        .anyMatch(rule ->
                                Collections.disjoint(rule.selectors(), List.of(Selector.SERVICE, Selector.ROUTE)))) {
            policy.get("adaptive")
                    .block(HeadgateSchema.AdaptiveBlock.class)
                    .get("scope")
                    .refuse(
                            "With a factor for each service, every rule must select by service or route. Add one of them, or use scope: policy.");
        }
    }

    /** Policies that replace each other in a ring would all be off at once. */
    static void checkReplacements(List<Policy> policies, Map<String, Node> nodes) {
        Map<String, Set<String>> replaces = new LinkedHashMap<>();
        Map<String, Integer> replacers = new HashMap<>();
        for (Policy policy : policies) {
            replaces.put(policy.name(), policy.replaces());
            policy.replaces().forEach(name -> replacers.merge(name, 1, Integer::sum));
        }
        List<String> free = new ArrayList<>(replaces.keySet().stream()
                .filter(name -> !replacers.containsKey(name))
                .toList());
        while (!free.isEmpty()) {
            for (String name :
                    Objects.requireNonNullElse(replaces.remove(free.remove(free.size() - 1)), Set.<String>of())) {
                if (replacers.merge(name, -1, Integer::sum) == 0) {
                    free.add(name);
                }
            }
        }
        replaces.forEach((name, replaced) -> {
            if (!replaced.isEmpty()) {
                Objects.requireNonNull(nodes.get(name))
                        .block(HeadgateSchema.PolicyBlock.class)
                        .get("replaces")
                        .refuse(
                                "Policies replace themselves, or each other in a ring, which would switch them all off. Remove one of the names.");
            }
        });
    }
}
