package io.github.headgate.config;

import io.github.headgate.core.policy.Conditions;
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

    static Conditions read(Node node) {
        Node.Block block = node.block(Conditions.class);
        return new Conditions(
                Set.copyOf(anyOf(block.get("methods"), HttpValues::method)),
                anyOf(block.get("paths"), HttpValues::pathPattern),
                anyOf(block.get("cidrs"), HttpValues::cidr),
                stated(block.get("headers"), map -> valuesByName(map, HttpValues::isHeaderName), Map::isEmpty),
                texts(block.get("consumers")),
                texts(block.get("authorities")),
                stated(block.get("claims"), map -> valuesByName(map, name -> true), Map::isEmpty),
                stated(block.get("authenticated"), flag -> Optional.ofNullable(Values.flag(flag)), Optional::isEmpty)
                        .orElse(null));
    }

    /** An empty condition reads as "nobody", but would be dropped and so match everybody. */
    private static <T> T stated(Node condition, Function<Node, T> read, Predicate<T> isEmpty) {
        int before = condition.reading.mistakes().size();
        T value = read.apply(condition);
        if (isEmpty.test(value)
                && !condition.entries.isEmpty()
                && condition.reading.mistakes().size() == before) {
            condition.refuse("This condition is empty. Say what matches, or remove it.");
        }
        return value;
    }

    private static List<String> anyOf(Node list, Function<Node, @Nullable String> read) {
        return stated(list, node -> Values.each(node, read), List::isEmpty);
    }

    private static Set<String> texts(Node list) {
        return Set.copyOf(anyOf(list, Node::text));
    }

    private static Map<String, Set<String>> valuesByName(Node map, Predicate<String> isName) {
        Map<String, Set<String>> byName = new HashMap<>();
        NamedNodes.lists(map).forEach((name, list) -> {
            if (!isName.test(name)) {
                list.refuse("Write a name with no spaces, and the values that match, as in {X-Plan: [gold]}.");
            }
            byName.put(name, texts(list));
        });
        return byName;
    }
}
