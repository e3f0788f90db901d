package io.github.headgate.config;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One place in the configuration, with what every source says there. Blocks and maps merge across sources, while a
 * value or a list comes whole from the first source that has it, as in Spring's own binding.
 *
 * <p>A mistake is noted rather than thrown, and reading goes on, so that one report has them all.
 */
final class Node {

    private static final int LONGEST_SHOWN = 200;

    /** Each schema record's property names, by their relaxed form. */
    private static final ClassValue<Map<String, String>> FIELDS = new ClassValue<>() {
        @Override
        protected Map<String, String> computeValue(Class<?> schema) {
            Map<String, String> fields = new LinkedHashMap<>();
            for (RecordComponent component : schema.getRecordComponents()) {
                fields.put(Names.relaxed(component.getName()), Names.dashed(component.getName()));
            }
            return fields;
        }
    };

    final Reading reading;
    final String property;
    final List<Entry> entries;

    Node(Reading reading, String property, List<Entry> entries) {
        this.reading = reading;
        this.property = property;
        this.entries = entries;
    }

    static Set<String> relaxedFieldsOf(Class<?> schema) {
        return FIELDS.get(schema).keySet();
    }

    /** Whether anything but an empty value stands here. */
    boolean holdsAnything() {
        return entries.stream().anyMatch(entry -> !entry.isEmpty());
    }

    /** Whether a list was left without items, rather than written as {@code []}. */
    boolean isBlank() {
        List<Entry> winning = winning();
        if (winning.size() != 1 || !winning.get(0).path().isEmpty()) {
            return false;
        }
        Entry entry = winning.get(0);
        return entry.isEmpty()
                ? reading.yaml().isBareKey(entry)
                : reading.environment()
                        .resolvePlaceholders(entry.value().toString())
                        .matches("[\\s,]*");
    }

    /** Splits a block into the properties of a schema record, and reports any other. */
    Block block(Class<?> schema) {
        Map<String, String> fields = FIELDS.get(schema);
        Map<String, List<Entry>> known = new HashMap<>();
        Map<String, List<Entry>> unknown = new LinkedHashMap<>();
        for (Entry entry : entries) {
            int steps = entry.stepsSpelling(0, fields.keySet());
            if (steps > 0) {
                known.computeIfAbsent(fields.get(Names.relaxed(entry.name(steps, ""))), name -> new ArrayList<>())
                        .add(entry.below(steps));
            } else if (!entry.isEmpty() && !isStray(entry)) {
                int taken = Math.min(1, entry.path().size());
                unknown.computeIfAbsent(entry.name(taken, ""), name -> new ArrayList<>())
                        .add(entry.below(taken));
            }
        }
        unknown.forEach((name, found) -> {
            if (isAfterAComma(found) && !known.isEmpty()) {
                refuse("A name here has no value. Inside braces a comma ends a value, so write a list in brackets.");
            } else if (name.isEmpty() || name.matches("\\d+")) {
                new Node(reading, property, found)
                        .refuse("Write a block of properties here, not a " + (name.isEmpty() ? "value" : "list")
                                + ". It takes: " + String.join(", ", fields.values()) + ".");
            } else {
                child(name, found).refuse("There is no such property. " + Names.suggest(name, fields.values()));
            }
        });
        return name -> {
            if (!fields.containsValue(name)) {
                throw new IllegalArgumentException(name + " is not in " + schema);
            }
            return child(name, known.getOrDefault(name, List.of()));
        };
    }

    /** In {@code {api-keys: a, b}} the second key becomes a name, which must not be shown. */
    private boolean isAfterAComma(List<Entry> found) {
        return Secrets.areUnder(property)
                && found.stream().allMatch(entry -> entry.value().equals(""));
    }

    /** A block's properties. */
    interface Block {
        Node get(String name);
    }

    /** Platforms set variables such as {@code HEADGATE_PORT} and {@code HEADGATE_REDIS_SERVICE_HOST} unasked. */
    private boolean isStray(Entry entry) {
        return entry.variable()
                && !property.matches("headgate\\.(policies|listeners|services|routes|consumers)[.\\[].*");
    }

    Node child(String name, List<Entry> own) {
        return new Node(reading, property + (name.matches("[\\w-]+") ? "." + name : "[" + name + "]"), own);
    }

    /** The items of a list of blocks. */
    List<Node> items() {
        Map<Integer, List<Entry>> byIndex = new TreeMap<>();
        for (Entry entry : winning()) {
            if (!entry.path().isEmpty() && entry.name(1, "").matches("\\d{1,9}")) {
                byIndex.computeIfAbsent(Integer.valueOf(entry.name(1, "")), index -> new ArrayList<>())
                        .add(entry.below(1));
            } else if (!entry.isEmpty() && !isStray(entry)) {
                refuse("Write a list here: start each item with a dash.");
                return List.of();
            }
        }
        List<Node> items = new ArrayList<>();
        byIndex.forEach((index, own) -> items.add(new Node(reading, property + "[" + index + "]", own)));
        return items;
    }

    /** The items of a list of values, which may also be one value with commas. */
    List<Node> values() {
        List<Entry> winning = winning();
        if (winning.isEmpty()
                || !winning.stream().allMatch(entry -> entry.path().isEmpty())) {
            return items();
        }
        Entry whole = winning.get(0);
        if (!(whole.value() instanceof CharSequence)) {
            return whole.isEmpty() ? List.of() : List.of(this);
        }
        String text = Objects.requireNonNullElse(text(), "");
        return Stream.of(splitAtCommas(text))
                .filter(part -> !part.isBlank())
                .map(part -> new Node(
                        reading,
                        property,
                        List.of(new Entry(List.of(), part, whole.rank(), whole.variable(), whole.origin()))))
                .toList();
    }

    /** In a properties file or a variable, the brackets of a YAML list arrive as text. */
    static String[] splitAtCommas(String text) {
        return (text.matches("\\[[^\\[\\]]*]") ? text.substring(1, text.length() - 1) : text).split(",", -1);
    }

    /** The one value here, stripped and with placeholders resolved; null if there is none, or after a mistake. */
    @Nullable
    String text() {
        List<Entry> winning = winning();
        if (winning.isEmpty()) {
            return null;
        }
        if (winning.stream().anyMatch(entry -> !entry.path().isEmpty())) {
            refuse("Write one value here, not a list or a block.");
            return null;
        }
        if (winning.stream().map(entry -> entry.value().toString()).distinct().count() > 1) {
            refuse("This is set twice, in different spellings and to different values. Remove one.");
            return null;
        }
        try {
            String text = reading.environment()
                    .resolveRequiredPlaceholders(asTyped(winning.get(0)))
                    .strip();
            if (Names.hasInvisible(text)) {
                refuse("This value holds an invisible character. Type it again.");
                return null;
            }
            return text.isEmpty() ? null : text;
        } catch (IllegalArgumentException unresolved) {
            refuse("A placeholder in this value has no value. Set it, or give it a default as in ${NAME:default}.");
            return null;
        }
    }

    private String asTyped(Entry entry) {
        String typed =
                entry.value() instanceof CharSequence ? null : reading.yaml().scalar(entry);
        return typed != null ? typed : entry.value().toString();
    }

    private List<Entry> winning() {
        List<Entry> meant = entries.stream()
                .filter(entry -> entry.path().isEmpty() || entry.name(1, "").matches("\\d+") || !isStray(entry))
                .toList();
        int rank = meant.stream().mapToInt(Entry::rank).min().orElse(0);
        return meant.stream().filter(entry -> entry.rank() == rank).toList();
    }

    void refuse(String fix) {
        Entry first = entries.isEmpty() ? null : entries.get(0);
        String value = first == null || !first.path().isEmpty() || Secrets.mayBeAt(property) ? null : shown(first);
        reading.mistakes()
                .add(new Mistake(
                        property,
                        value,
                        fix,
                        first == null || first.origin() == null
                                ? null
                                : first.origin().toString()));
    }

    private String shown(Entry entry) {
        String text = Secrets.withoutUserInfo(asTyped(entry).strip().replaceAll("\\p{Cntrl}", "?"));
        return text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text;
    }
}
