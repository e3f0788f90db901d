package io.github.headgate.internal.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The tables of docs/configuration.md. */
final class PropertyReference {

    /** {@code initial} is the second column: a default, "required" or an example. */
    record Row(String initial, String meaning) {}

    private static final Pattern ROW = Pattern.compile("(?m)^\\| `([^`]+)` \\|([^|\n]*)\\|([^|\n]+)\\|$");

    /** Where the properties of each section of the reference are. */
    private static final Map<String, List<String>> SECTIONS = Map.ofEntries(
            Map.entry("The short forms", List.of("")),
            Map.entry("Attaching policies", List.of("")),
            Map.entry("A policy", List.of("policies.NAME.")),
            Map.entry("Rate limits", List.of("policies.NAME.rate-limits[0].")),
            Map.entry("Quotas", List.of("policies.NAME.quotas[0].")),
            Map.entry("Charges", List.of("policies.NAME.rate-limits[0].", "policies.NAME.quotas[0].")),
            Map.entry("In-flight limits", List.of("policies.NAME.in-flight[0].")),
            Map.entry("Prices", List.of("")),
            Map.entry("Consumers and usage", List.of("")),
            Map.entry("Adaptive factor", List.of("policies.NAME.adaptive.")),
            Map.entry("Concurrency limit", List.of("policies.NAME.concurrency.")),
            Map.entry("Conditions", List.of("policies.NAME.when.", "policies.NAME.unless.")),
            Map.entry("General settings", List.of("")));

    private PropertyReference() {}

    /** By property. */
    static Map<String, Row> rows() throws IOException {
        Map<String, Row> rows = new HashMap<>();
        for (String section : Files.readString(TestConfigurations.PROJECT.resolve("docs/configuration.md"))
                .split("(?m)^#+ ", -1)) {
            for (String prefix :
                    SECTIONS.getOrDefault(section.lines().findFirst().orElse(""), List.of())) {
                ROW.matcher(section)
                        .results()
                        .forEach(row -> rows.put(
                                "headgate." + prefix + row.group(1),
                                new Row(row.group(2).strip(), row.group(3).strip())));
            }
        }
        return rows;
    }
}
