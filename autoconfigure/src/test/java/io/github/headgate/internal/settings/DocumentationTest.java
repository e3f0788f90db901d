package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocumentationTest {

    private static final Path DOCS = TestConfigurations.PROJECT.resolve("docs");
    private static final Pattern YAML_BLOCK = Pattern.compile("(?ms)^ *```ya?ml\n(.*?)^ *```");
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `([^`]+)` \\|([^|\n]*)\\|[^|\n]+\\|$");

    /** Where the properties of each section of the reference are. */
    private static final Map<String, List<String>> SECTIONS = Map.ofEntries(
            Map.entry("Attaching policies", List.of("")),
            Map.entry("A policy", List.of("policies.NAME.")),
            Map.entry("Rate limits", List.of("policies.NAME.rate-limits[0].")),
            Map.entry("Quotas", List.of("policies.NAME.quotas[0].")),
            Map.entry("Charges", List.of("policies.NAME.rate-limits[0].", "policies.NAME.quotas[0].")),
            Map.entry("In-flight limits", List.of("policies.NAME.in-flight[0].")),
            Map.entry("Consumers and usage", List.of("")),
            Map.entry("Adaptive factor", List.of("policies.NAME.adaptive.")),
            Map.entry("Concurrency limit", List.of("policies.NAME.concurrency.")),
            Map.entry("Conditions", List.of("policies.NAME.when.", "policies.NAME.unless.")),
            Map.entry("General settings", List.of("")));

    static List<Named<String>> blocks() throws IOException {
        List<Named<String>> blocks = new ArrayList<>();
        try (Stream<Path> docs = Files.list(DOCS)) {
            Stream<Path> pages = Stream.concat(Stream.of(TestConfigurations.PROJECT.resolve("README.md")), docs);
            for (Path page :
                    pages.filter(file -> file.toString().endsWith(".md")).toList()) {
                YAML_BLOCK
                        .matcher(Files.readString(page))
                        .results()
                        .forEach(block -> blocks.add(Named.of(page.getFileName().toString(), block.group(1))));
            }
        }
        return blocks;
    }

    @ParameterizedTest
    @MethodSource("blocks")
    void everyYamlBlockIsReadWithNoMistake(String yaml) {
        // The samples take their secrets from variables.
        Settings read = TestConfigurations.settings(
                TestConfigurations.yaml(yaml.replaceAll("\\$\\{(\\w+_(KEY|TOKEN))}", "$1")));

        assertThat(!read.equals(TestConfigurations.settings(TestConfigurations.yaml(""))))
                .as("sets something")
                .isEqualTo(yaml.lines().anyMatch(line -> line.strip().matches("headgate[.:].*")));
    }

    /** The second column of the reference's tables, by property. */
    private static Map<String, String> reference() throws IOException {
        Map<String, String> rows = new HashMap<>();
        for (String section : Files.readString(DOCS.resolve("configuration.md")).split("(?m)^#+ ", -1)) {
            for (String prefix :
                    SECTIONS.getOrDefault(section.lines().findFirst().orElse(""), List.of())) {
                ROW.matcher(section)
                        .results()
                        .forEach(row -> rows.put(
                                "headgate." + prefix + row.group(1),
                                row.group(2).strip()));
            }
        }
        return rows;
    }

    @Test
    void theReferenceHasEveryPropertyAndNoOther() throws IOException {
        assertThat(reference().keySet()).containsExactlyInAnyOrderElementsOf(SchemaPropertyNames.properties());
    }

    static Stream<String> defaults() throws IOException {
        return reference().entrySet().stream()
                .filter(row -> row.getValue().matches("`.+`") && !row.getValue().matches("`(requests|headgate\\..*)`"))
                .filter(row -> !row.getKey().matches(".*\\.(when|unless|consumers)\\..*"))
                .map(row -> row.getKey() + "=" + row.getValue().replace("`", ""));
    }

    @ParameterizedTest
    @MethodSource("defaults")
    void statingADocumentedDefaultChangesNothing(String line) {
        String policy = """
                headgate.policies.NAME.rate-limits[0].selectors=route
                headgate.policies.NAME.rate-limits[0].windows[0].requests=5
                headgate.policies.NAME.rate-limits[0].windows[0].per=1s
                headgate.policies.NAME.quotas[0].name=calls
                headgate.policies.NAME.quotas[0].limit=5
                headgate.policies.NAME.quotas[0].per=day
                headgate.policies.NAME.in-flight[0].selectors=ip
                headgate.policies.NAME.in-flight[0].limit=5
                headgate.policies.NAME.adaptive.enabled=true
                headgate.policies.NAME.concurrency.enabled=true
                """;

        Settings stated = TestConfigurations.settings(TestConfigurations.properties(policy + line));
        Settings leftOut = TestConfigurations.settings(TestConfigurations.properties(policy));

        assertThat(stated.properties()).isEqualTo(leftOut.properties());
        assertThat(stated.plans().quotas()).isEqualTo(leftOut.plans().quotas());
        assertThat(stated.plans().requireConsumer()).isEmpty();
        assertThat(stated.plans().inFlightAndWaits()).isEqualTo(leftOut.plans().inFlightAndWaits());
        assertThat(stated.plans().usage()).isEqualTo(leftOut.plans().usage());
        assertThat(stated.plans().directory()).isEqualTo(leftOut.plans().directory());
    }
}
