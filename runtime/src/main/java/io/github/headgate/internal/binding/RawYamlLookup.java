package io.github.headgate.internal.binding;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.io.Resource;

/** Looks up what was typed, because YAML turns {@code 0123} into 83 and {@code no} into false before Spring sees it. */
final class RawYamlLookup {

    private final Map<Resource, RawYamlFile> files = new HashMap<>();

    /** The text behind a number or a boolean; null unless the file is there and still says the same. */
    @Nullable
    String scalar(PropertyEntry entry) {
        return valueOf(entry)
                .filter(scalar -> entry.value().equals(scalar.meaning()))
                .map(RawYamlFile.Scalar::text)
                .orElse(null);
    }

    /** Whether an empty value may be a key with nothing after it, which Spring does not tell from {@code []}. */
    boolean isBareKey(PropertyEntry entry) {
        return entry.origin() instanceof UnreadableOrigin
                || (entry.value().equals("") && valueOf(entry).isPresent());
    }

    /** How a key in the entry's file was typed, if YAML changed it into {@code name}. */
    @Nullable
    String keyReadAs(String name, PropertyEntry entry) {
        return fileOf(entry).map(file -> file.changedKeys.get(name)).orElse(null);
    }

    private Optional<RawYamlFile.Scalar> valueOf(PropertyEntry entry) {
        return entry.origin() instanceof TextResourceOrigin origin
                ? fileOf(entry).map(file -> file.values.get(origin.getLocation()))
                : Optional.empty();
    }

    private Optional<RawYamlFile> fileOf(PropertyEntry entry) {
        Resource file = entry.origin() instanceof TextResourceOrigin origin ? origin.getResource() : null;
        return Optional.ofNullable(file)
                .filter(known -> String.valueOf(known.getFilename()).matches("(?i).*\\.ya?ml"))
                .map(known -> files.computeIfAbsent(known, RawYamlFile::new));
    }
}
