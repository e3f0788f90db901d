package io.github.headgate.internal.binding;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Splits a map of the configuration by its keys, keeping each as it was written: dots, at signs and all. */
public final class MapSplitter {

    /** These end a key only where no other property does, so that a name such as {@code pat@example.zone} stays whole. */
    private static final Set<String> LATER_FIELDS = Set.of("quotas", "zone", "anchor", "limits", "scale");

    private MapSplitter() {}

    /**
     * The entries of a map of blocks. A key may have dots, so it ends where a property of the schema begins.
     *
     * @param spellings by relaxed name, the spelling to give a key that appears only in environment variables
     */
    public static Map<String, ConfigNode> blocks(ConfigNode map, Class<?> schema, Map<String, String> spellings) {
        Set<String> fields = ConfigNode.relaxedFieldsOf(schema);
        Set<String> older =
                fields.stream().filter(field -> !LATER_FIELDS.contains(field)).collect(Collectors.toSet());
        return split(map, spellings, entry -> {
            boolean hasOlder =
                    IntStream.range(1, entry.path().size()).anyMatch(start -> entry.stepsMatching(start, older) > 0);
            return keySteps(entry, hasOlder ? older : fields);
        });
    }

    private static int keySteps(PropertyEntry entry, Set<String> fields) {
        for (int start = 1; start < entry.path().size(); start++) {
            if (entry.stepsMatching(start, fields) > 0) {
                return start;
            }
            if (entry.path().get(start).exact()) {
                return Math.max(1, start - 1); // The step before an index names a list, so it is no part of the key.
            }
        }
        return 1;
    }

    /** The entries of a map of lists of values. */
    public static Map<String, ConfigNode> lists(ConfigNode map) {
        return split(map, Map.of(), entry -> {
            int steps = entry.path().size();
            return steps > 1 && entry.path().get(steps - 1).name().matches("\\d+") ? steps - 1 : steps;
        });
    }

    private static Map<String, ConfigNode> split(
            ConfigNode map, Map<String, String> spellings, ToIntFunction<PropertyEntry> keySteps) {
        Map<String, List<PropertyEntry>> byKey = new LinkedHashMap<>();
        Map<String, String> written = new HashMap<>();
        // Files first, so that a variable finds the key it overrides.
        for (PropertyEntry entry : map.entries().stream()
                .sorted(Comparator.comparing(PropertyEntry::variable))
                .toList()) {
            if (entry.isEmpty()) {
                continue;
            }
            if (entry.path().isEmpty()
                    || (entry.path().get(0).exact() && entry.name(1, "").equals("0"))) {
                map.reject("Write a block here, with each name as a key, not a value or a list.");
                return Map.of();
            }
            int steps = entry.path().get(0).exact() ? 1 : keySteps.applyAsInt(entry);
            String key = entry.variable() ? entry.name(steps, "-").toLowerCase(Locale.ROOT) : entry.name(steps, ".");
            String relaxed = RelaxedNames.relaxed(key);
            if (entry.variable()) {
                key = written.getOrDefault(relaxed, spellings.getOrDefault(relaxed, key));
            }
            String twin = written.putIfAbsent(relaxed, key);
            if (twin != null && !byKey.containsKey(key) && !entry.path().get(0).exact()) {
                map.child(key, List.of(entry.below(steps)))
                        .reject("Spring takes '" + key + "' and '" + twin
                                + "' for one name. Spell them alike, or if they are two, write each in brackets, as in \"["
                                + key + "]\".");
            }
            if (RelaxedNames.hasInvisible(key) && !byKey.containsKey(key)) {
                map.child(key, List.of(entry.below(steps)))
                        .reject("This name holds an invisible character. Type it again.");
            }
            String typed = entry.path().get(0).exact() ? map.context().yaml().keyReadAs(key, entry) : null;
            if (typed != null && !byKey.containsKey(key)) {
                map.child(typed, List.of(entry.below(steps)))
                        .reject("YAML reads the name " + typed + " as " + key + ". Put it in quotes.");
            }
            byKey.computeIfAbsent(key, name -> new ArrayList<>()).add(entry.below(steps));
        }
        Map<String, ConfigNode> nodes = new LinkedHashMap<>();
        byKey.forEach((key, own) -> nodes.put(
                key,
                map.child(
                        key,
                        own.stream()
                                .sorted(Comparator.comparingInt(PropertyEntry::rank))
                                .toList())));
        return nodes;
    }
}
