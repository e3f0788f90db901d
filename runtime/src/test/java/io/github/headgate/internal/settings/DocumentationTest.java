package io.github.headgate.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocumentationTest {

    private static final Path DOCS = TestConfigurations.PROJECT.resolve("docs");
    private static final Pattern YAML_BLOCK = Pattern.compile("(?ms)^ *```ya?ml\n(.*?)^ *```");

    private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]+))?\\)");

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(DOCS);
                Stream<Path> top = Files.list(TestConfigurations.PROJECT)) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    static List<Named<String>> blocks() throws IOException {
        List<Named<String>> blocks = new ArrayList<>();
        for (Path page : pages()) {
            YAML_BLOCK
                    .matcher(Files.readString(page))
                    .results()
                    .forEach(block -> blocks.add(Named.of(page.getFileName().toString(), block.group(1))));
        }
        return blocks;
    }

    @ParameterizedTest
    @MethodSource("blocks")
    void everyYamlBlockIsReadWithNoMistake(String yaml) {
        Server server = yaml.startsWith("# In a service") ? Server.MVC_SERVICE : Server.WEBFLUX_GATEWAY;
        // The samples take their secrets from variables.
        Settings read = TestConfigurations.settings(
                TestConfigurations.yaml(yaml.replaceAll("\\$\\{(\\w+_(KEY|TOKEN))}", "$1")), server);

        assertThat(!read.equals(TestConfigurations.settings(TestConfigurations.yaml(""), server)))
                .as("sets something")
                .isEqualTo(yaml.lines().anyMatch(line -> line.strip().matches("headgate[.:].*")));
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        for (Path page : pages()) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("%s in %s", link.group(), page).exists();
                if (link.group(2) != null) {
                    assertThat(Files.readAllLines(target).stream()
                                    .filter(line -> line.startsWith("#"))
                                    .map(line -> line.replaceAll("^#+ |[^\\w -]", "")
                                            .replace(' ', '-')
                                            .toLowerCase(Locale.ROOT)))
                            .as("%s in %s", link.group(), page)
                            .contains(link.group(2));
                }
            }
        }
    }

    @Test
    void theReferenceHasEveryPropertyAndNoOther() throws IOException {
        assertThat(PropertyReference.rows().keySet())
                .containsExactlyInAnyOrderElementsOf(SchemaPropertyNames.properties());
    }

    static Stream<String> defaults() throws IOException {
        return PropertyReference.rows().entrySet().stream()
                .filter(row -> row.getValue().initial().matches("`.+`")
                        && !row.getValue().initial().matches("`(requests|headgate\\..*)`"))
                .filter(row -> !row.getKey().matches(".*\\.(when|unless|consumers)\\..*"))
                .map(row -> row.getKey() + "=" + row.getValue().initial().replace("`", ""));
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

        assertThat(stated).isEqualTo(leftOut);
    }
}
