package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.scenario.FieldFormat;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.scenario.RandomFieldScenarios;
import io.github.headgate.benchmarks.overload.scenario.RandomPhasedScenarios;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The command line of the simulator. */
public final class OverloadCommand {
    private static final String USAGE = """
            usage: benchmarks/overload [STUDY] [FILE...] [OPTION...]
              field FILE...        scenarios in the field format, as a tab-separated table
              random               random scenarios in that format
              FILE...              phased scenarios, with plots
              gateways FILE...     phased scenarios through four gateways
              priorities           priorities and fair shares
              random-phases        random phased scenarios
            With no study and no file, runs all but field.
            options: --traces FOLDER, --out FOLDER, --seeds N, --gateways N, --random N, --draw SEED""";

    private static final Set<String> STUDIES = Set.of("field", "random", "gateways", "priorities", "random-phases");

    private final Path home;
    private final List<Path> files = new ArrayList<>();
    private final String study;
    private Path out;
    private @Nullable Path traces;
    private int seeds = 3;
    private int gateways = 1;
    private int random = 300;
    private int draw = 16180;

    /** {@code home} is the folder of the benchmarks module. */
    OverloadCommand(Path home, List<String> arguments) {
        this.home = home;
        out = home.resolve("target/overload");
        study = !arguments.isEmpty() && STUDIES.contains(arguments.get(0)) ? arguments.get(0) : "";
        for (Iterator<String> rest = arguments.listIterator(study.isEmpty() ? 0 : 1); rest.hasNext(); ) {
            String word = rest.next();
            if (!word.startsWith("-")) {
                files.add(Path.of(word));
                continue;
            }
            if (!rest.hasNext()) {
                throw new IllegalArgumentException(USAGE);
            }
            switch (word) {
                case "--out" -> out = Path.of(rest.next());
                case "--traces" -> traces = Path.of(rest.next());
                case "--seeds" -> seeds = positive(word, rest.next());
                case "--gateways" -> gateways = positive(word, rest.next());
                case "--random" -> random = positive(word, rest.next());
                case "--draw" -> draw = positive(word, rest.next());
                default -> throw new IllegalArgumentException(USAGE);
            }
        }
        boolean takesFiles = study.equals("field") || study.equals("gateways");
        if (!study.isEmpty() && takesFiles == files.isEmpty()) {
            throw new IllegalArgumentException(USAGE);
        }
    }

    public static void main(String[] arguments) throws IOException {
        try {
            new OverloadCommand(Path.of(System.getProperty("benchmarks.home", "benchmarks")), List.of(arguments))
                    .run(System.out);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private static int positive(String option, String value) {
        if (!value.matches("[1-9]\\d{0,8}")) {
            throw new IllegalArgumentException(option + " takes a whole number above 0, not '" + value + "'");
        }
        return Integer.parseInt(value);
    }

    void run(PrintStream console) throws IOException {
        if (study.equals("field")) {
            FieldStudy.run(
                    files.stream().flatMap(file -> readField(file).stream()).toList(), gateways, seeds, console);
            return;
        }
        Report report = new Report(out, console);
        boolean all = study.isEmpty() && files.isEmpty();
        List<Path> phased =
                all ? List.of(home.resolve("scenarios/standard.tsv"), home.resolve("scenarios/edges.tsv")) : files;
        for (Path file : phased) {
            List<PhasedScenario> scenarios = PhasedScenario.read(file);
            if (study.isEmpty()) {
                PhasedStudy.run(String.valueOf(file.getFileName()), scenarios, seeds, report);
            }
            if (all || study.equals("gateways")) {
                SharingStudy.gateways(scenarios, seeds, report);
            }
        }
        if (all || study.equals("priorities")) {
            SharingStudy.clients(seeds, report);
        }
        if (all || study.equals("random-phases")) {
            RandomPhasedStudy.run(RandomPhasedScenarios.draw(random, draw), seeds, report);
        }
        if (all || study.equals("random")) {
            List<String> lines = RandomFieldScenarios.draw(random, draw);
            report.save("random.txt", String.join("\n", lines) + "\n");
            FieldStudy.summarize(
                    FieldStudy.run(FieldFormat.parse("random.txt", lines, out), gateways, seeds, console), report);
        }
        console.println("The tables and the plots are in " + out);
    }

    /** With no {@code --traces}, traces are looked for beside the file. */
    private List<Scenario> readField(Path file) {
        return FieldFormat.read(file, traces != null ? traces : file.resolveSibling(""));
    }
}
