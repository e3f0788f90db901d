package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.PropertyEntry;
import io.github.headgate.internal.binding.ReadContext;
import io.github.headgate.internal.binding.RelaxedNames;
import io.github.headgate.internal.binding.ValueParsers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Writes {@code headgate.limit} and {@code headgate.guard} out as the global policies that they stand for. A block of the
 * same name under {@code policies} adds to such a policy, as with {@code dry-run} or {@code unless}.
 */
final class Shorthands {

    private static final String LIMIT = "default-limit";
    private static final String GUARD = "default-guard";

    private Shorthands() {}

    /** Adds to {@code policies}, and returns the names to attach. */
    static List<String> expand(ConfigNode.Block root, Map<String, ConfigNode> policies) {
        List<String> names = new ArrayList<>();
        ConfigNode limit = root.get("limit");
        if (limit.isSet()) {
            ConfigNode own = policies.get(LIMIT);
            if (own != null
                    && own.block(SettingsSchema.PolicyBlock.class)
                            .get("rate-limits")
                            .hasValue()) {
                limit.reject("This and headgate.policies." + LIMIT
                        + ".rate-limits both set that policy's limits. Remove one.");
            }
            add(policies, LIMIT, limit.context(), ruleOf(windowsIn(limit)));
            names.add(LIMIT);
        }
        if (ValueParsers.flag(root.get("guard"), false)) {
            add(
                    policies,
                    GUARD,
                    limit.context(),
                    Map.of("concurrency.algorithm", "capacity", "concurrency.fair-share", "consumer"));
            names.add(GUARD);
        }
        return names;
    }

    /** One window may stand with no list around it. */
    private static List<Window> windowsIn(ConfigNode limit) {
        boolean isBlock = limit.entries().stream()
                .anyMatch(entry -> !entry.variable()
                        && !entry.path().isEmpty()
                        && !entry.name(1, "").matches("\\d+"));
        return isBlock
                ? Stream.ofNullable(RateRuleReader.window(limit, Unit.COUNT)).toList()
                : RateRuleReader.windows(limit, Unit.COUNT);
    }

    /** Empty after a mistake, which has been reported under the name that the user wrote. */
    private static Map<String, Object> ruleOf(List<Window> windows) {
        Map<String, Object> properties = new LinkedHashMap<>();
        for (int i = 0; i < Math.min(windows.size(), RateRule.MAX_WINDOWS); i++) {
            String window = "rate-limits.0.windows." + i;
            properties.put("rate-limits.0.selectors", "consumer");
            properties.put(window + ".requests", windows.get(i).requests());
            properties.put(window + ".per", windows.get(i).per());
            properties.put(window + ".burst", windows.get(i).burst());
        }
        return properties;
    }

    /** As a source of the lowest precedence. An empty list that the user wrote must not hide them. */
    private static void add(
            Map<String, ConfigNode> policies, String name, ReadContext context, Map<String, Object> properties) {
        List<PropertyEntry> entries = new ArrayList<>();
        Stream.ofNullable(policies.get(name))
                .flatMap(own -> own.entries().stream())
                .filter(entry -> !(entry.path().size() == 1
                        && RelaxedNames.relaxed(entry.name(1, "")).equals("ratelimits")
                        && name.equals(LIMIT)))
                .forEach(entries::add);
        properties.forEach((path, value) -> entries.add(new PropertyEntry(
                Stream.of(path.split("\\.", -1))
                        .map(step -> new PropertyEntry.Step(step, false))
                        .toList(),
                value.toString(),
                Integer.MAX_VALUE,
                false,
                null)));
        policies.put(name, new ConfigNode(context, "headgate.policies." + name, entries));
    }
}
