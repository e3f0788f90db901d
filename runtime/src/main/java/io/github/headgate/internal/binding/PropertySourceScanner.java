package io.github.headgate.internal.binding;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.function.SingletonSupplier;

/** Walks the property sources once, which takes linear time and keeps the map keys that Spring's binder drops. */
public final class PropertySourceScanner {

    private static final Pattern STEP = Pattern.compile("\\[([^\\]]*)]|[^.\\[]+");
    private static final Pattern VARIABLE_STEP = Pattern.compile("\\[([^\\]]*)]|[^._\\[]+");

    private static final Pattern IGNORED = Pattern.compile("\\P{Alnum}");

    private PropertySourceScanner() {}

    /** The properties whose first step is {@code root}, with that step removed. */
    public static List<PropertyEntry> under(String root, ConfigurableEnvironment environment) {
        List<PropertySource<?>> sources = sourcesOf(environment);
        List<PropertyEntry> entries = new ArrayList<>();
        for (int rank = 0; rank < sources.size(); rank++) {
            if (sources.get(rank) instanceof EnumerablePropertySource<?> source) {
                for (String name : source.getPropertyNames()) {
                    boolean variable = source instanceof SystemEnvironmentPropertySource && !name.contains(".");
                    if (startsWith(root, name, variable)) {
                        entries.add(entry(source, name, rank, variable).below(1));
                    }
                }
            }
        }
        return entries;
    }

    /** The same, with those of the sources that cannot list their names, as far as the schema record knows them. */
    public static List<PropertyEntry> under(String root, Class<?> schema, ConfigurableEnvironment environment) {
        List<PropertyEntry> entries = under(root, environment);
        SingletonSupplier<Map<String, Set<String>>> keys = SingletonSupplier.of(() -> keysByParent(root, entries));
        List<PropertySource<?>> sources = sourcesOf(environment);
        for (int rank = 0; rank < sources.size(); rank++) {
            PropertySource<?> source = sources.get(rank);
            if (!(source instanceof EnumerablePropertySource) && UnlistedSourceProbe.isWorthAsking(source)) {
                for (String name : UnlistedSourceProbe.namesIn(
                        source, root, schema, map -> keys.obtain().getOrDefault(map, Set.of()))) {
                    entries.add(entry(source, name, rank, false).below(1));
                }
            }
        }
        entries.sort(Comparator.comparingInt(PropertyEntry::rank));
        return entries;
    }

    private static Map<String, Set<String>> keysByParent(String root, List<PropertyEntry> entries) {
        Map<String, Set<String>> keys = new HashMap<>();
        for (PropertyEntry entry : entries) {
            String parent = root;
            for (PropertyEntry.Step step : entry.path()) {
                String name = entry.variable() ? step.name().toLowerCase(Locale.ROOT) : step.name();
                String key = step.exact() ? "[" + name + "]" : "." + name;
                keys.computeIfAbsent(parent, absent -> new HashSet<>()).add(key);
                parent += key;
            }
        }
        return keys;
    }

    private static List<PropertySource<?>> sourcesOf(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .flatMap(PropertySourceScanner::flatten)
                .toList();
    }

    private static Stream<PropertySource<?>> flatten(PropertySource<?> source) {
        return source instanceof CompositePropertySource composite
                ? composite.getPropertySources().stream().flatMap(PropertySourceScanner::flatten)
                : Stream.of(source);
    }

    /** Spring looks only at letters and digits, and so passes over the byte-order mark of a properties file. */
    private static boolean startsWith(String root, String name, boolean variable) {
        Matcher first = (variable ? VARIABLE_STEP : STEP).matcher(name);
        return first.find() && IGNORED.matcher(first.group()).replaceAll("").equalsIgnoreCase(root);
    }

    private static PropertyEntry entry(PropertySource<?> source, String name, int rank, boolean variable) {
        List<PropertyEntry.Step> path = new ArrayList<>();
        for (Matcher step = (variable ? VARIABLE_STEP : STEP).matcher(name); step.find(); ) {
            boolean exact = step.group(1) != null;
            path.add(new PropertyEntry.Step(exact ? step.group(1) : step.group(), exact));
        }
        Object value = Objects.requireNonNullElse(source.getProperty(name), "");
        Origin origin = OriginLookup.getOrigin(source, name);
        if (value.equals("") && !(origin instanceof TextResourceOrigin) && !takesTextAsTyped(source)) {
            origin = new UnreadableOrigin(
                    origin == null ? "property source '" + source.getName() + "'" : origin.toString());
        }
        return new PropertyEntry(path, value, rank, variable, origin);
    }

    /** In these, nobody wrote YAML, so an empty value is the way to write an empty list. */
    private static boolean takesTextAsTyped(PropertySource<?> source) {
        return source instanceof SystemEnvironmentPropertySource
                || source instanceof CommandLinePropertySource
                || source.getName().endsWith(".properties")
                || Set.of(
                                StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME,
                                "defaultProperties",
                                "Inlined Test Properties")
                        .contains(source.getName());
    }
}
