package io.github.headgate.internal.binding;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.PropertySource;

/**
 * Finds properties in a source that cannot list its names, such as JNDI, by asking for every name that the schema allows.
 * As with Spring's binder, a map's keys must come from a source that can list them.
 */
final class UnlistedSourceProbe {

    /** More items than any list of the configuration may have, except those of plain values, which may also use commas. */
    private static final int MOST_ITEMS = 1024;

    private final PropertySource<?> source;
    private final Function<String, Set<String>> keysUnder;
    private final List<String> found = new ArrayList<>();

    private UnlistedSourceProbe(PropertySource<?> source, Function<String, Set<String>> keysUnder) {
        this.source = source;
        this.keysUnder = keysUnder;
    }

    /** Spring's own unlisted sources hold no settings: a view of all the others, random values, and placeholders. */
    static boolean isWorthAsking(PropertySource<?> source) {
        return !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source)
                && !(source instanceof PropertySource.StubPropertySource)
                && !Set.of("random", "cachedrandom").contains(source.getName());
    }

    /** {@code keysUnder} gives the keys that other sources have under a map's name, each with its dot or brackets. */
    static List<String> namesIn(
            PropertySource<?> source, String root, Class<?> schema, Function<String, Set<String>> keysUnder) {
        UnlistedSourceProbe probe = new UnlistedSourceProbe(source, keysUnder);
        probe.ask(root, ResolvableType.forClass(schema));
        return probe.found;
    }

    private void ask(String name, ResolvableType type) {
        Class<?> raw = type.toClass();
        if (raw.isRecord()) {
            for (RecordComponent component : raw.getRecordComponents()) {
                ask(
                        name + "." + RelaxedNames.dashed(component.getName()),
                        ResolvableType.forType(component.getGenericType()));
            }
        } else if (Map.class.isAssignableFrom(raw)) {
            keysUnder.apply(name).forEach(key -> ask(name + key, type.getGeneric(1)));
        } else if (source.containsProperty(name)) {
            found.add(name);
        } else if (Collection.class.isAssignableFrom(raw)) {
            for (int index = 0, before = -1; index < MOST_ITEMS && found.size() > before; index++) {
                before = found.size();
                ask(name + "[" + index + "]", type.getGeneric(0));
            }
        }
    }
}
