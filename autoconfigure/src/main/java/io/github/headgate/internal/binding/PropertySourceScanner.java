package io.github.headgate.internal.binding;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Walks the property sources once, which takes linear time and keeps the map keys that Spring's binder drops. */
public final class PropertySourceScanner {

    private static final Pattern STEP = Pattern.compile("\\[([^\\]]*)]|[^.\\[]+");
    private static final Pattern VARIABLE_STEP = Pattern.compile("\\[([^\\]]*)]|[^._\\[]+");

    private static final Pattern IGNORED = Pattern.compile("\\P{Alnum}");

    private PropertySourceScanner() {}

    /** The properties whose first step is {@code root}, with that step removed. */
    public static List<PropertyEntry> under(String root, ConfigurableEnvironment environment) {
        List<PropertySource<?>> sources = environment.getPropertySources().stream()
                .flatMap(PropertySourceScanner::flatten)
                .toList();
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
        return new PropertyEntry(path, value, rank, variable, OriginLookup.getOrigin(source, name));
    }
}
