package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.internal.binding.Mistake;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the IDE metadata, which the compiler writes from {@link SettingsSchema}, against the reader. */
class IdeMetadataTest {

    private static List<Map<String, Object>> described() {
        JsonMapper json = JsonMapper.shared();
        JsonNode metadata = json.readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        List<Map<String, Object>> properties = json.treeToValue(metadata.get("properties"), new TypeReference<>() {});
        return properties.stream()
                .filter(property -> property.get("name").toString().startsWith("headgate."))
                .toList();
    }

    /** An IDE completes what is inside a map from the type of its values. */
    @Test
    void everyPropertyOutsideAMapIsDescribed() {
        assertThat(described())
                .extracting(property -> property.get("name"))
                .containsExactlyInAnyOrderElementsOf(SchemaPropertyNames.properties().stream()
                        .map(name -> name.replaceFirst("\\.NAME.*", ""))
                        .distinct()
                        .toList());
        assertThat(described())
                .allSatisfy(property ->
                        assertThat((String) property.get("description")).isNotBlank());
    }

    @ParameterizedTest
    @MethodSource("described")
    void theStatedDefaultIsTheReaders(Map<String, Object> property) {
        Object stated = property.get("defaultValue");
        String nothing = property.get("type").toString().startsWith("java.util.Map") ? "{}" : "[]";

        assertThat(TestConfigurations.read(property.get("name") + ": " + (stated == null ? nothing : stated)))
                .isEqualTo(TestConfigurations.read(""));
    }

    static List<String> known() {
        return SchemaPropertyNames.properties();
    }

    /** A property that the schema has and the reader forgot would pass over any value in silence. */
    @ParameterizedTest
    @MethodSource("known")
    void theReaderLooksAtEveryProperty(String property) {
        assertThat(TestConfigurations.refusal(TestConfigurations.properties(property + "=${NONE}"))
                        .mistakes())
                .extracting(Mistake::property)
                .contains(property);
    }
}
