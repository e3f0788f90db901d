package io.github.headgate.config;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Looks up a value as it was typed, because YAML turns {@code 0123} into 83 and {@code no} into false. */
final class YamlText {

    private static final Pattern TOKEN = Pattern.compile("\\[|[\\w.:+-]+");

    private final Map<Resource, List<String>> files = new HashMap<>();
    private final Map<String, Object> parsed = new HashMap<>();

    /** The plain scalar behind a number or a boolean; null unless the file is there and still says the same. */
    @Nullable
    String scalar(Entry entry) {
        String token = tokenAt(entry)
                .filter(text -> !text.equals("[") && !text.endsWith(":") && !text.equals("-"))
                .orElse(null);
        if (token == null) {
            return null;
        }
        Object value =
                parsed.computeIfAbsent(token, text -> new Yaml(new SafeConstructor(new LoaderOptions())).load(text));
        return entry.value().equals(value) ? token : null;
    }

    /** Whether an empty value is a key with nothing after it, which Spring does not tell from {@code []}. */
    boolean isBareKey(Entry entry) {
        return entry.value().equals("")
                && restOfLine(entry).filter(rest -> !rest.matches("[\\[*&].*")).isPresent();
    }

    private Optional<String> tokenAt(Entry entry) {
        return restOfLine(entry).map(TOKEN::matcher).filter(Matcher::lookingAt).map(Matcher::group);
    }

    private Optional<String> restOfLine(Entry entry) {
        if (!(entry.origin() instanceof TextResourceOrigin origin)
                || origin.getResource() == null
                || origin.getLocation() == null
                || !String.valueOf(origin.getResource().getFilename()).matches(".*\\.ya?ml")) {
            return Optional.empty();
        }
        List<String> lines = files.computeIfAbsent(origin.getResource(), YamlText::read);
        TextResourceOrigin.Location at = origin.getLocation();
        return Optional.of(at)
                .filter(known -> at.getLine() < lines.size())
                .map(known -> lines.get(at.getLine()))
                .map(line -> line.substring(Math.min(at.getColumn(), line.length())));
    }

    private static List<String> read(Resource file) {
        try (BufferedReader reader = new BufferedReader(new UnicodeReader(file.getInputStream()))) {
            return reader.lines().toList();
        } catch (IOException | UncheckedIOException gone) {
            return List.of();
        }
    }
}
