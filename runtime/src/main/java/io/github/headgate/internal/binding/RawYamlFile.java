package io.github.headgate.internal.binding;

import java.io.IOException;
import java.io.Reader;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** The scalars of one YAML file as they were typed. A file that is gone or broken by now has none. */
final class RawYamlFile {

    private static final Set<Tag> CONVERTED = Set.of(Tag.INT, Tag.FLOAT, Tag.BOOL);

    record Scalar(String text, Object meaning) {}

    final Map<TextResourceOrigin.Location, Scalar> values = new HashMap<>();

    /** The keys that YAML reads as something else, such as {@code 007}, by what it makes of them. */
    final Map<String, String> changedKeys = new HashMap<>();

    private final Meanings meanings = new Meanings();

    /** An alias leads to a node a second time, and may lead in a circle. */
    private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());

    RawYamlFile(Resource file) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setAllowRecursiveKeys(true);
        try (Reader reader = new UnicodeReader(file.getInputStream())) {
            new Yaml(options).composeAll(reader).forEach(this::visit);
        } catch (IOException | YAMLException | NumberFormatException unreadable) {
            values.clear();
            changedKeys.clear();
        }
    }

    private void visit(Object node) {
        if (!visited.add(node)) {
            return;
        }
        if (node instanceof ScalarNode scalar) {
            Mark start = scalar.getStartMark();
            values.put(
                    new TextResourceOrigin.Location(start.getLine(), start.getColumn()),
                    new Scalar(scalar.getValue(), meanings.of(scalar)));
        } else if (node instanceof SequenceNode list) {
            list.getValue().forEach(this::visit);
        } else if (node instanceof MappingNode map) {
            map.getValue().forEach(this::visitPair);
        }
    }

    private void visitPair(NodeTuple pair) {
        if (pair.getKeyNode() instanceof ScalarNode key) {
            String read = meanings.of(key).toString();
            if (!read.equals(key.getValue())) {
                changedKeys.put(read, key.getValue());
            }
        }
        visit(pair.getValueNode());
    }

    private static final class Meanings extends SafeConstructor {

        Meanings() {
            super(new LoaderOptions());
        }

        Object of(ScalarNode scalar) {
            Object converted = CONVERTED.contains(scalar.getTag()) ? constructObject(scalar) : null;
            return Objects.requireNonNullElse(converted, scalar.getValue());
        }
    }
}
