package io.github.headgate.config;

import io.github.headgate.core.policy.Conditions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
                valuesByName(block.get("headers"), HttpValues::isHeaderName),
                texts(block.get("consumers")),
                texts(block.get("authorities")),
                valuesByName(block.get("claims"), name -> true),
                Values.flag(block.get("authenticated")));
    }

    /** An empty list reads as "nobody", but would drop the condition and so match everybody. */
    private static List<String> anyOf(Node list, Function<Node, @Nullable String> read) {
        int before = list.reading.mistakes().size();
        List<String> values = Values.each(list, read);
        if (values.isEmpty()
                && !list.entries.isEmpty()
                && list.reading.mistakes().size() == before) {
            list.refuse("This condition is empty. List the values that match, or remove it.");
        }
        return values;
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
