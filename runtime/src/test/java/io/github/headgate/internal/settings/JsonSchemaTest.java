package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class JsonSchemaTest {

    private static final Path FILE = TestConfigurations.PROJECT.resolve("docs/headgate.schema.json");
    private static final JsonMapper JSON = JsonMapper.shared();

    @BeforeAll
    static void writeIfAsked() throws IOException {
        if (Boolean.getBoolean("schema.write")) {
            Files.writeString(FILE, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(generated()) + "\n");
        }
    }

    private static JsonNode generated() throws IOException {
        return JSON.valueToTree(new JsonSchemaWriter(PropertyReference.rows()).write());
    }

    private static List<String> complaintsAbout(String yaml) throws IOException {
        Schema schema =
                SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(Files.readString(FILE));
        return StreamSupport.stream(new Yaml().loadAll(yaml).spliterator(), false)
                .flatMap(document -> schema.validate(JSON.readTree(JSON.writeValueAsString(document))).stream())
                .map(Object::toString)
                .toList();
    }

    @Test
    void theFileIsWhatTheNamesAndTheReferenceGive() throws IOException {
        assertThat(JSON.readTree(FILE).equals(generated()))
                .as("run this test with -Dschema.write=true")
                .isTrue();
    }

    @ParameterizedTest
    @MethodSource("io.github.headgate.internal.settings.DocumentationTest#blocks")
    void everyExampleInTheManualIsValid(String yaml) throws IOException {
        assertThat(complaintsAbout(yaml)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {limt: 100/1m} | limt
        {limit: 100} | limit
        {policies: {p: {rate-limit: []}}} | rate-limit
        {policies: {p: {concurrency: {algorithm: vegas}}}} | algorithm
        {policies: {p: {rate-limits: [{windows: [{requests: many}]}]}}} | requests
        """)
    void aMistakeIsFlagged(String block, String named) throws IOException {
        assertThat(complaintsAbout("headgate: " + block)).anyMatch(complaint -> complaint.contains(named));
    }
}
