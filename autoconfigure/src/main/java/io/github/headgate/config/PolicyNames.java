package io.github.headgate.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names of the policies, for whatever refers to them. */
final class PolicyNames {

    private final Set<String> names;
    private final Map<String, String> byRelaxed = new HashMap<>();

    PolicyNames(Set<String> names) {
        this.names = names;
        // Only names in brackets can share a relaxed form, and then a reference must be exact.
        names.forEach(name -> byRelaxed.merge(Names.relaxed(name), name, (one, other) -> ""));
    }

    List<String> read(Node list) {
        return Values.each(list, this::resolve);
    }

    private @Nullable String resolve(Node item) {
        String text = item.text();
        if (text == null || names.contains(text)) {
            return text;
        }
        String name = byRelaxed.getOrDefault(Names.relaxed(text), "");
        if (name.isEmpty()) {
            refuse(item, text);
            return null;
        }
        return name;
    }

    /** The gateway reads a route's metadata itself, so there a name must be exact. */
    void checkExact(Node list) {
        for (Node item : list.values()) {
            String text = item.text();
            if (text != null && !names.contains(text)) {
                refuse(item, text);
            }
        }
    }

    private void refuse(Node item, String text) {
        // Searching is slow with many policies, and a report shows only its first hundred mistakes.
        boolean shown = item.reading.mistakes().size() < InvalidConfigurationException.MOST_LISTED;
        item.refuse("No policy under headgate.policies has this name. " + (shown ? Names.suggest(text, names) : ""));
    }
}
