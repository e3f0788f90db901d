package io.github.headgate.benchmarks.overload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.benchmarks.overload.scenario.FieldFormat;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverloadCommandTest {
    @TempDir
    private Path folder;

    @Test
    void writesATableAndAPlotForAnyScenarioFile() throws Exception {
        run("a<b\theavy\t5\t0.01\t400\t1000\t1\t2:100:4:10 2:900:4:10");
        assertThat(folder.resolve("report.md")).content().contains("| scenario | capacity |", "| a<b | ", "Gradient2");
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(folder.resolve("overload-a_b.svg").toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains("a<b", "most possible");
    }

    @Test
    void fieldPrintsOnlyATabSeparatedTable() throws IOException {
        Files.createDirectory(folder.resolve("traces"));
        Files.write(folder.resolve("traces/calls.txt"), List.of("0.5 0.1", "1.0 3.0"));
        Path file = Files.write(folder.resolve("own.txt"), List.of("two seconds=5 workers=2", "  a trace=calls.txt"));
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        List<String> arguments = List.of(
                "field", file.toString(), "--traces", folder.resolve("traces").toString());
        new OverloadCommand(folder, arguments).run(new PrintStream(printed, true, UTF_8));

        // The second call takes longer than the deadline of 2 s.
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly(
                        "scenario\tnone\tbest\tcapacity\tGradient2\tVegas\tNetflix AIMD", "two" + "\t50.00".repeat(6));
    }

    @Test
    void randomSavesScenariosThatFieldCanRead() throws IOException {
        List<String> arguments = List.of("random", "--random", "1", "--seeds", "1", "--out", folder.toString());
        new OverloadCommand(folder, arguments).run(silence());

        assertThat(FieldFormat.read(folder.resolve("random.txt"), folder)).hasSize(1);
        assertThat(folder.resolve("report.md")).content().containsPattern("\\| capacity \\| .*\\d of 1");
    }

    @Test
    void namesTheScenarioThatIsMalformed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> run("short\theavy\t5\t0\t400\t1000\t0\t2:100:4"))
                .withMessage("scenario short: '2:100:4' is not seconds:arrivals:workers:service-ms");
    }

    @ParameterizedTest
    @CsvSource({
        "--help, usage",
        "field, usage",
        "--sedes 3, usage",
        "--seeds 0, --seeds takes",
        "absent.tsv, absent.tsv is not a file"
    })
    void explainsBadArguments(String line, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new OverloadCommand(folder, List.of(line.split(" "))).run(silence()))
                .withMessageStartingWith(message);
    }

    private void run(String scenario) throws IOException {
        Path file = Files.write(folder.resolve("own.tsv"), List.of(PhasedScenario.HEADER, scenario));
        new OverloadCommand(folder, List.of("--out", folder.toString(), "--seeds", "1", file.toString()))
                .run(silence());
    }

    private static PrintStream silence() {
        return new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
    }
}
