package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.InFlightOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.ValueParsers;
import java.util.List;

/** Reads a policy's {@code in-flight}. */
record InFlightReader(RateRuleReader rules) {

    List<InFlightOptions> read(ConfigNode list) {
        List<ConfigNode> items = list.items();
        if (items.size() > Policy.MAX_RULES) {
            list.reject("Give a policy at most " + Policy.MAX_RULES + " in-flight limits.");
        }
        return items.stream().map(this::limit).toList();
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
                RateRuleReader.maxWait(block),
                RateRuleReader.store(block.get("store"), rules.defaultStore(), rules.redisAvailable()));
    }
}
