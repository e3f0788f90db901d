package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.HttpValueParsers;
import io.github.headgate.internal.binding.MapSplitter;
import io.github.headgate.internal.binding.ValueParsers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a {@code when} or {@code unless} block. */
final class ConditionsReader {

    private ConditionsReader() {}

    static Conditions read(ConfigNode node) {
        ConfigNode.Block block = node.block(SettingsSchema.ConditionsBlock.class);
        return new Conditions(
                Set.copyOf(anyOf(block.get("methods"), HttpValueParsers::method)),
                anyOf(block.get("paths"), HttpValueParsers::pathPattern),
                ignoresCase(block),
                anyOf(block.get("cidrs"), HttpValueParsers::cidr),
                nonEmpty(
                        block.get("headers"),
                        map -> valuesByName(map, HttpValueParsers::isHeaderName, "{X-Plan: [gold]}"),
                        Map::isEmpty),
                texts(block.get("consumers")),
                texts(block.get("authorities")),
                nonEmpty(block.get("claims"), map -> valuesByName(map, name -> true, "{plan: [gold]}"), Map::isEmpty),
                nonEmpty(
                                block.get("authenticated"),
                                flag -> Optional.ofNullable(ValueParsers.flag(flag)),
                                Optional::isEmpty)
                        .orElse(null),
                nonEmpty(
                        block.get("body"),
                        map -> valuesByName(map, HttpValueParsers::isFieldPath, "{params.name: [deploy]}"),
                        Map::isEmpty));
    }

    private static boolean ignoresCase(ConfigNode.Block block) {
        boolean ignoreCase = ValueParsers.flag(block.get("ignore-case"), false);
        if (ignoreCase && block.get("paths").entries().isEmpty()) {
            block.get("ignore-case")
                    .reject(
                            "Here this applies to paths, and the block has none. For a rule's keys, move it beside selectors.");
        }
        return ignoreCase;
    }

    /** Reports an empty condition: it looks as if it matched nobody, but would be dropped and so match everybody. */
    private static <T> T nonEmpty(ConfigNode condition, Function<ConfigNode, T> read, Predicate<T> isEmpty) {
        int before = condition.mistakeCount();
        T value = read.apply(condition);
        if (isEmpty.test(value) && !condition.entries().isEmpty() && condition.mistakeCount() == before) {
            condition.reject("This condition is empty. Say what matches, or remove it.");
        }
        return value;
    }

    static List<String> anyOf(ConfigNode list, Function<ConfigNode, @Nullable String> read) {
        return nonEmpty(list, node -> ValueParsers.each(node, read), List::isEmpty);
    }

    private static Set<String> texts(ConfigNode list) {
        return Set.copyOf(anyOf(list, ConfigNode::text));
    }

    private static Map<String, Set<String>> valuesByName(ConfigNode map, Predicate<String> isName, String example) {
        Map<String, Set<String>> byName = new HashMap<>();
        MapSplitter.lists(map).forEach((name, list) -> {
            if (!isName.test(name)) {
                list.reject("Write a name with no spaces, and the values that match, as in " + example + ".");
            }
            byName.put(name, texts(list));
        });
        return byName;
    }
}
