package io.github.headgate.config;

import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads lists of selectors. */
record SelectorReader(Set<String> keyResolverBeans) {

    private static final List<String> FORMS =
            Stream.of(Selector.Kind.values()).map(Selector.Kind::label).toList();

    List<Selector> read(Node list) {
        List<Selector> selectors = Values.each(list, this::selector);
        if (selectors.size() > RateRule.MAX_SELECTORS) {
            list.refuse("Use at most " + RateRule.MAX_SELECTORS + " selectors.");
        }
        return selectors;
    }

    @Nullable
    Selector selector(Node item) {
        String text = textOf(item);
        if (text == null) {
            return null;
        }
        String[] parts = text.split("\\s*:\\s*", 2);
        String name = parts.length == 2 ? parts[1] : "";
        Selector.Kind kind = Stream.of(Selector.Kind.values())
                .filter(each -> Names.relaxed(each.name()).equals(Names.relaxed(parts[0])))
                .findFirst()
                .orElse(null);
        if (kind == null) {
            item.refuse("There is no such selector. " + Names.suggest(parts[0], FORMS));
        } else if (kind.takesName() == name.isEmpty()) {
            item.refuse("Write " + kind.label() + (kind.takesName() ? ":NAME." : " alone: it takes no name."));
        } else if (kind == Selector.Kind.HEADER ? !HttpValues.isHeaderName(name) : name.contains(",")) {
            item.refuse("Write one name after the colon, and each selector as an item of its own.");
        } else if (kind == Selector.Kind.RESOLVER && !keyResolverBeans.contains(name)) {
            item.refuse("No KeyResolver bean has this name. " + Names.suggest(name, keyResolverBeans));
        } else {
            return new Selector(kind, name);
        }
        return null;
    }

    /** With a space after its colon, {@code header: X-Tenant} is a map to YAML. */
    private static @Nullable String textOf(Node item) {
        if (item.entries.size() == 1 && item.entries.get(0).path().size() == 1) {
            Entry entry = item.entries.get(0);
            return entry.name(1, "") + ":"
                    + Objects.requireNonNullElse(
                            new Node(item.reading, item.property, List.of(entry.below(1))).text(), "");
        }
        return item.text();
    }
}
