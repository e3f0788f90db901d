package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.scenario.FieldFormat;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Scenarios for tests. */
final class Scenarios {
    private Scenarios() {}

    /** The field format, with a semicolon before each stream. */
    static Scenario parse(String text) {
        return FieldFormat.parse("f", text.replace(";", "\n ").lines().toList(), Path.of(""))
                .get(0);
    }

    static Scenario field(String name) throws IOException {
        String text = Files.readString(Path.of("scenarios/field.txt")).replace("\n  ", ";");
        return parse(text.lines()
                .filter(line -> line.startsWith(name + " "))
                .findFirst()
                .orElseThrow());
    }

    static PhasedScenario phased(String name) throws IOException {
        List<PhasedScenario> all = new ArrayList<>(PhasedScenario.read(Path.of("scenarios/standard.tsv")));
        all.addAll(PhasedScenario.read(Path.of("scenarios/edges.tsv")));
        return all.stream()
                .filter(scenario -> scenario.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
