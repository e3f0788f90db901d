package io.github.headgate.internal.reload;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.env.ConfigTreePropertySource;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;

/** A property source, seen as one document of a configuration file, or as a config tree. */
record Document(PropertySource<?> source) {

    /** The gateway goes on with these as they were loaded, so the settings must be checked against the same. */
    private static boolean isSprings(String property) {
        return Stream.of("spring.", "server.", "management.").anyMatch(property::startsWith);
    }

    boolean isConfigData() {
        return source.getName().startsWith("Config resource '")
                || source.getName().startsWith("Config tree '");
    }

    /** Boot numbers a file's documents only if it has several. */
    String name() {
        return source.getName().replace(" (document #0)", "");
    }

    /** A library such as Jasypt wraps Boot's sources to decrypt them, and only a refresh can repeat that. */
    boolean isWrapped() {
        return source.getClass() != OriginTrackedMapPropertySource.class
                && source.getClass() != ConfigTreePropertySource.class;
    }

    /** The file or the tree's folder; null for all else, such as a file in a jar. */
    @Nullable
    Path file() {
        if (!isConfigData() || isWrapped()) {
            return null;
        }
        if (source instanceof ConfigTreePropertySource tree) {
            return tree.getSource();
        }
        for (String property : properties()) {
            if (OriginLookup.getOrigin(source, property) instanceof TextResourceOrigin origin
                    && origin.getResource() != null) {
                return fileOf(origin.getResource());
            }
        }
        return null;
    }

    static @Nullable Path fileOf(Resource resource) {
        try {
            return resource.isFile() ? resource.getFile().toPath().toAbsolutePath() : null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    PropertySource<?> springsPart() {
        return part(source.getName(), true);
    }

    /** Headgate's properties, and those that their placeholders may name. */
    PropertySource<?> otherPart() {
        return part(source.getName() + ", read again", false);
    }

    private PropertySource<?> part(String name, boolean springs) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (String property : properties()) {
            Object value = isSprings(property) == springs ? source.getProperty(property) : null;
            if (value != null) {
                values.put(property, OriginTrackedValue.of(value, OriginLookup.getOrigin(source, property)));
            }
        }
        return new OriginTrackedMapPropertySource(name, values, true);
    }

    private String[] properties() {
        return ((EnumerablePropertySource<?>) source).getPropertyNames();
    }
}
