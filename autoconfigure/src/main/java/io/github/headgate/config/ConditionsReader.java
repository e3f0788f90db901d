package io.github.headgate.config;

import io.github.headgate.core.policy.Conditions;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Reads a {@code when} or {@code unless} block. */
final class ConditionsReader {

    private ConditionsReader() {}

    static Conditions read(Node node) {
        Node.Block block = node.block(Conditions.class);
        return new Conditions(
                Set.copyOf(Values.each(block.get("methods"), HttpValues::method)),
                Values.each(block.get("paths"), HttpValues::pathPattern),
                Values.each(block.get("cidrs"), HttpValues::cidr),
                valuesByName(block.get("headers"), HttpValues::isHeaderName),
                texts(block.get("consumers")),
                texts(block.get("authorities")),
                valuesByName(block.get("claims"), name -> true),
                Values.flag(block.get("authenticated")));
    }

    private static Set<String> texts(Node list) {
        return Set.copyOf(Values.each(list, Node::text));
    }

    private static Map<String, Set<String>> valuesByName(Node map, Predicate<String> isName) {
        Map<String, Set<String>> byName = new HashMap<>();
        NamedNodes.lists(map).forEach((name, list) -> {
            if (!isName.test(name) || !list.holdsAnything()) {
                list.refuse("Write a name with no spaces, and the values that match, as in {X-Plan: [gold]}.");
            }
            byName.put(name, texts(list));
        });
        return byName;
    }
}
