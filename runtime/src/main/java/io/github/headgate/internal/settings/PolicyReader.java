package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.InFlightOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.ValueParsers;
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
record PolicyReader(
        PolicyReferenceReader names, RateRuleReader rules, QuotaReader quotaReader, int filterOrder, Server server) {

    @Nullable
    Policy read(String name, ConfigNode node) {
        int before = node.mistakeCount();
        if (!name.matches("[A-Za-z0-9_-]{1,128}")) {
            node.reject("Name a policy with up to 128 letters, digits, dashes and underscores.");
        }
        ConfigNode.Block block = node.block(SettingsSchema.PolicyBlock.class);
        boolean dryRun = ValueParsers.flag(block.get("dry-run"), false);
        Set<String> replaces = Set.copyOf(names.read(block.get("replaces")));
        List<ConfigNode> ruleNodes = block.get("rate-limits").items();
        if (ruleNodes.size() > Policy.MAX_RULES) {
            block.get("rate-limits").reject("Give a policy at most " + Policy.MAX_RULES + " rate limits.");
        }
        List<RateRule> rateLimits =
                ruleNodes.stream().map(rules::read).filter(Objects::nonNull).toList();
        boolean requireConsumer = ValueParsers.flag(block.get("require-consumer"), false);
        List<QuotaOptions> quotas = quotaReader.read(block.get("quotas"));
        List<InFlightOptions> inFlight = new InFlightReader(rules).read(block.get("in-flight"));
        AdaptiveOptions adaptive = AdaptiveReader.read(block.get("adaptive"));
        if (adaptive != null) {
            checkAdaptive(block, adaptive, rateLimits);
        }
        AdaptiveConcurrencyLimitOptions concurrency =
                ConcurrencyReader.read(block.get("concurrency"), rules.selectors(), filterOrder, server);
        Priority priority = ValueParsers.choice(block.get("priority"), Priority.class);
        Conditions when = ConditionsReader.read(block.get("when"));
        Conditions unless = ConditionsReader.read(block.get("unless"));
        if (!(when.body().isEmpty() && unless.body().isEmpty()) && (!replaces.isEmpty() || priority != null)) {
            block.get(replaces.isEmpty() ? "priority" : "replaces")
                    .reject(
                            "This is decided before the body is read, so it cannot depend on a condition on the body. Remove one, or exempt these requests from the other policy by its unless.body.");
        }
        return node.buildIfNoMistakeSince(
                before,
                () -> new Policy(
                        name,
                        dryRun,
                        replaces,
                        requireConsumer,
                        rateLimits,
                        quotas,
                        inFlight,
                        adaptive,
                        concurrency,
                        priority,
                        when,
                        unless));
    }

    private static void checkAdaptive(ConfigNode.Block policy, AdaptiveOptions adaptive, List<RateRule> rateLimits) {
        if (!policy.get("rate-limits").hasValue()) {
            policy.get("adaptive")
                    .reject(
                            "The factor scales rate limits, and this policy has none. Add rate-limits, or use concurrency.");
        }
        if (adaptive.scope() == Scope.SERVICE
                && rateLimits.stream()
                        .anyMatch(rule ->
                                Collections.disjoint(rule.selectors(), List.of(Selector.SERVICE, Selector.ROUTE)))) {
            policy.get("adaptive")
                    .block(SettingsSchema.AdaptiveBlock.class)
                    .get("scope")
                    .reject(
                            "With a factor for each service, every rule must select by service or route. Add one of them, or use scope: policy.");
        }
    }

    /** Reports cycles in {@code replaces}, which would switch off all their policies. What a topological sort leaves is one. */
    static void checkReplacements(List<Policy> policies, Map<String, ConfigNode> nodes) {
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
                        .block(SettingsSchema.PolicyBlock.class)
                        .get("replaces")
                        .reject(
                                "Policies replace themselves, or each other in a ring, which would switch them all off. Remove one of the names.");
            }
        });
    }
}
