package io.github.headgate.internal.binding;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One property, list or block of the configuration, with what every property source sets at or below it.
 * Blocks and maps merge across sources, while a
 * value or a list comes whole from the first source that has it, as in Spring's own binding.
 *
 * <p>A mistake is noted rather than thrown, and reading goes on, so that one report has them all.
 *
 * @param property the full name, as a report shows it
 */
public record ConfigNode(ReadContext context, String property, List<PropertyEntry> entries) {

    /** A longer value is cut short in a report, so that a pasted blob cannot bury the other mistakes. */
    private static final int LONGEST_SHOWN = 200;

    /** Each schema record's property names, by their relaxed form. */
    private static final ClassValue<Map<String, String>> FIELDS = new ClassValue<>() {
        @Override
        protected Map<String, String> computeValue(Class<?> schema) {
            Map<String, String> fields = new LinkedHashMap<>();
            for (RecordComponent component : schema.getRecordComponents()) {
                fields.put(RelaxedNames.relaxed(component.getName()), RelaxedNames.dashed(component.getName()));
            }
            return fields;
        }
    };

    static Set<String> relaxedFieldsOf(Class<?> schema) {
        return FIELDS.get(schema).keySet();
    }

    /** The mistakes of the whole pass so far. Compare two counts to learn whether a step added one. */
    public int mistakeCount() {
        return context.mistakes().size();
    }

    /** Null if a mistake was added since that count, so that a record's constructor never throws on a reported value. */
    public <T> @Nullable T buildIfNoMistakeSince(int countBefore, Supplier<T> build) {
        return mistakeCount() == countBefore ? build.get() : null;
    }

    /** Whether any source sets a value that is not empty, here or below. */
    public boolean hasValue() {
        return entries.stream().anyMatch(entry -> !entry.isEmpty());
    }

    /** Whether the source with the highest precedence gives a value, so that a blank one there switches another's off. */
    public boolean isSet() {
        return winning().stream()
                .anyMatch(entry -> !entry.isEmpty()
                        && !context.environment()
                                .resolvePlaceholders(entry.value().toString())
                                .isBlank());
    }

    /** Whether a list was left without items, rather than written as {@code []}. */
    public boolean isBlank() {
        List<PropertyEntry> winning = winning();
        if (winning.size() != 1 || !winning.get(0).path().isEmpty()) {
            return false;
        }
        PropertyEntry entry = winning.get(0);
        return entry.isEmpty()
                ? context.yaml().isBareKey(entry)
                : context.environment()
                        .resolvePlaceholders(entry.value().toString())
                        .matches("[\\s,]*");
    }

    /** Splits a block into the properties of a schema record, and reports any other. */
    public Block block(Class<?> schema) {
        Map<String, String> fields = FIELDS.get(schema);
        Map<String, List<PropertyEntry>> known = new HashMap<>();
        Map<String, List<PropertyEntry>> unknown = new LinkedHashMap<>();
        for (PropertyEntry entry : entries) {
            int steps = entry.stepsMatching(0, fields.keySet());
            if (steps > 0) {
                known.computeIfAbsent(
                                fields.get(RelaxedNames.relaxed(entry.name(steps, ""))), name -> new ArrayList<>())
                        .add(entry.below(steps));
            } else if (!entry.isEmpty() && !isUnrelatedVariable(entry)) {
                int taken = Math.min(1, entry.path().size());
                unknown.computeIfAbsent(entry.name(taken, ""), name -> new ArrayList<>())
                        .add(entry.below(taken));
            }
        }
        unknown.forEach((name, found) -> {
            if (isAfterAComma(found) && !known.isEmpty()) {
                reject("A name here has no value. Inside braces a comma ends a value, so write a list in brackets.");
            } else if (name.isEmpty() || name.matches("\\d+")) {
                new ConfigNode(context, property, found)
                        .reject("Write a block of properties here, not a " + (name.isEmpty() ? "value" : "list")
                                + ". It takes: " + String.join(", ", fields.values()) + ".");
            } else {
                child(name, found)
                        .reject("There is no such property. " + SpellingSuggestions.suggest(name, fields.values()));
            }
        });
        return name -> {
            if (!fields.containsValue(name)) {
                throw new IllegalArgumentException(name + " is not in " + schema);
            }
            return child(name, known.getOrDefault(name, List.of()));
        };
    }

    /** In {@code {api-keys: a, b}} YAML takes the API key {@code b} for a property name, which must not be shown. */
    private boolean isAfterAComma(List<PropertyEntry> found) {
        return SecretRedaction.areUnder(property)
                && found.stream().allMatch(entry -> entry.value().equals(""));
    }

    /** A block's properties. */
    public interface Block {
        ConfigNode get(String name);
    }

    /** Platforms set variables such as {@code HEADGATE_PORT} and {@code HEADGATE_REDIS_SERVICE_HOST} unasked. */
    private boolean isUnrelatedVariable(PropertyEntry entry) {
        return entry.variable()
                && !property.matches("headgate\\.(policies|listeners|services|routes|consumers)[.\\[].*");
    }

    ConfigNode child(String name, List<PropertyEntry> own) {
        return new ConfigNode(context, property + (name.matches("[\\w-]+") ? "." + name : "[" + name + "]"), own);
    }

    /** The items of a list of blocks. */
    public List<ConfigNode> items() {
        Map<Integer, List<PropertyEntry>> byIndex = new TreeMap<>();
        for (PropertyEntry entry : winning()) {
            if (!entry.path().isEmpty() && entry.name(1, "").matches("\\d{1,9}")) {
                byIndex.computeIfAbsent(Integer.valueOf(entry.name(1, "")), index -> new ArrayList<>())
                        .add(entry.below(1));
            } else if (!entry.isEmpty() && !isUnrelatedVariable(entry)) {
                reject("Write a list here: start each item with a dash.");
                return List.of();
            }
        }
        List<ConfigNode> items = new ArrayList<>();
        byIndex.forEach((index, own) -> items.add(new ConfigNode(context, property + "[" + index + "]", own)));
        return items;
    }

    /** The items of a list of values, which may also be one value with commas. */
    public List<ConfigNode> values() {
        List<PropertyEntry> winning = winning();
        if (winning.isEmpty()
                || !winning.stream().allMatch(entry -> entry.path().isEmpty())) {
            return items();
        }
        PropertyEntry whole = winning.get(0);
        if (!(whole.value() instanceof CharSequence)) {
            return whole.isEmpty() ? List.of() : List.of(this);
        }
        String text = Objects.requireNonNullElse(text(), "");
        return Stream.of(splitAtCommas(text))
                .filter(part -> !part.isBlank())
                .map(part -> new ConfigNode(
                        context,
                        property,
                        List.of(new PropertyEntry(List.of(), part, whole.rank(), whole.variable(), whole.origin()))))
                .toList();
    }

    /** In a properties file or a variable, the brackets of a YAML list arrive as text. */
    public static String[] splitAtCommas(String text) {
        return (text.matches("\\[[^\\[\\]]*]") ? text.substring(1, text.length() - 1) : text).split(",", -1);
    }

    /** The one value here, stripped and with placeholders resolved; null if there is none, or after a mistake. */
    public @Nullable String text() {
        List<PropertyEntry> winning = winning();
        if (winning.isEmpty()) {
            return null;
        }
        if (winning.stream().anyMatch(entry -> !entry.path().isEmpty())) {
            reject("Write one value here, not a list or a block.");
            return null;
        }
        if (winning.stream().map(entry -> entry.value().toString()).distinct().count() > 1) {
            reject("This is set twice, in different spellings and to different values. Remove one.");
            return null;
        }
        try {
            String text = context.environment()
                    .resolveRequiredPlaceholders(asTyped(winning.get(0)))
                    .strip();
            if (RelaxedNames.hasInvisible(text)) {
                reject("This value holds an invisible character. Type it again.");
                return null;
            }
            return text.isEmpty() ? null : text;
        } catch (IllegalArgumentException unresolved) {
            reject("A placeholder in this value has no value. Set it, or give it a default as in ${NAME:default}.");
            return null;
        }
    }

    private String asTyped(PropertyEntry entry) {
        String typed =
                entry.value() instanceof CharSequence ? null : context.yaml().scalar(entry);
        return typed != null ? typed : entry.value().toString();
    }

    /** The entries of the source with the highest precedence. */
    private List<PropertyEntry> winning() {
        List<PropertyEntry> meant = entries.stream()
                .filter(entry ->
                        entry.path().isEmpty() || entry.name(1, "").matches("\\d+") || !isUnrelatedVariable(entry))
                .toList();
        int rank = meant.stream().mapToInt(PropertyEntry::rank).min().orElse(0);
        return meant.stream().filter(entry -> entry.rank() == rank).toList();
    }

    /** Records a mistake at this property, with advice on how to correct it. */
    public void reject(String fix) {
        PropertyEntry first = entries.isEmpty() ? null : entries.get(0);
        String value =
                first == null || !first.path().isEmpty() || SecretRedaction.mayBeAt(property) ? null : shown(first);
        boolean ambiguous = first != null && first.origin() instanceof UnreadableOrigin && fix.contains("[]");
        context.mistakes()
                .add(new Mistake(
                        property,
                        value,
                        ambiguous ? fix + " This source gives [] as a blank, so put it in quotes: \"[]\"." : fix,
                        first == null || first.origin() == null
                                ? null
                                : first.origin().toString()));
    }

    private String shown(PropertyEntry entry) {
        String text = SecretRedaction.withoutUrlSecrets(asTyped(entry).strip().replaceAll("\\p{Cntrl}", "?"));
        return text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text;
    }
}
