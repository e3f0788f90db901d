package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.hold.InFlightOptions;
import io.github.headgate.core.internal.policy.InFlightAndWaits;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.ValueParsers;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Reads a policy's {@code in-flight} limits, and the {@code max-wait} of its rate limits. */
record InFlightReader(RateRuleReader rules) {

    InFlightAndWaits read(ConfigNode.Block policy) {
        List<Duration> waits = policy.get("rate-limits").items().stream()
                .map(rule -> maxWait(rule.block(SettingsSchema.RuleBlock.class)))
                .toList();
        List<ConfigNode> items = policy.get("in-flight").items();
        if (items.size() > Policy.MAX_RULES) {
            policy.get("in-flight").reject("Give a policy at most " + Policy.MAX_RULES + " in-flight limits.");
        }
        return new InFlightAndWaits(
                waits.stream().allMatch(Duration::isZero) ? List.of() : waits,
                items.stream().map(this::limit).toList());
    }

    private InFlightOptions limit(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.InFlightBlock.class);
        if (!block.get("limit").hasValue()) {
            block.get("limit")
                    .reject("An in-flight limit needs selectors and limit, as in {selectors: [consumer], limit: 5}.");
        }
        return new InFlightOptions(
                rules.requiredSelectors(block),
                ValueParsers.wholeNumber(block.get("limit"), 1, ConcurrencyReader.LARGEST_LIMIT, 1),
                maxWait(block),
                RateRuleReader.store(block.get("store"), rules.defaultStore(), rules.redisAvailable()));
    }

    private static Duration maxWait(ConfigNode.Block block) {
        return Objects.requireNonNullElse(
                ValueParsers.waitTime(block.get("max-wait"), ConcurrencyReader.LONGEST_WAIT), Duration.ZERO);
    }
}
