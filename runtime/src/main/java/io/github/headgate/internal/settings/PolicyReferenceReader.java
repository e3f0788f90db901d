package io.github.headgate.internal.settings;

import io.github.headgate.internal.binding.ConfigNode;
import io.github.headgate.internal.binding.ReadContext;
import io.github.headgate.internal.binding.RelaxedNames;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.binding.ValueParsers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads lists of policy names, and reports a name that no policy has. */
final class PolicyReferenceReader {

    private final Set<String> names;
    private final Map<String, String> byRelaxed = new HashMap<>();

    PolicyReferenceReader(Set<String> names) {
        this.names = names;
        // Only names in brackets can share a relaxed form, and then a reference must be exact.
        names.forEach(name -> byRelaxed.merge(RelaxedNames.relaxed(name), name, (one, other) -> ""));
    }

    List<String> read(ConfigNode list) {
        return ValueParsers.each(list, this::resolve);
    }

    private @Nullable String resolve(ConfigNode item) {
        String text = item.text();
        if (text == null || names.contains(text)) {
            return text;
        }
        String name = byRelaxed.getOrDefault(RelaxedNames.relaxed(text), "");
        if (name.isEmpty()) {
            rejectUnknown(item, text);
            return null;
        }
        return name;
    }

    /** The gateway reads a route's metadata itself, so there a name must be exact. */
    void checkExact(ConfigNode list) {
        for (ConfigNode item : list.values()) {
            String text = item.text();
            if (text != null && !names.contains(text)) {
                rejectUnknown(item, text);
            }
        }
    }

    private void rejectUnknown(ConfigNode item, String text) {
        // Searching is slow with many policies, and a report shows only its first hundred mistakes.
        boolean shown = item.mistakeCount() < ReadContext.MAX_LISTED_MISTAKES;
        item.reject("No policy under headgate.policies has this name. "
                + (shown ? SpellingSuggestions.suggest(text, names) : ""));
    }
}
