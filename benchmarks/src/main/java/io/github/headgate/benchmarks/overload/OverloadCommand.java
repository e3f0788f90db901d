package io.github.headgate.benchmarks.overload;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** The command line of the simulator. */
public final class OverloadCommand {
    private static final String USAGE = """
            usage: benchmarks/overload [--out FOLDER] [--seeds N] [--random N] [--draw SEED] [FILE...]
            With scenario files, runs those. With none, runs the whole report.""";

    private final Path home;
    private final List<Path> files = new ArrayList<>();
    private Path out;
    private int seeds = 5;
    private int random = 200;
    private int draw = 2718;

    /** {@code home} is the folder of the benchmarks module. */
    OverloadCommand(Path home, List<String> arguments) {
        this.home = home;
        out = home.resolve("target/overload");
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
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
                case "--seeds" -> seeds = positive(word, rest.next());
                case "--random" -> random = positive(word, rest.next());
                case "--draw" -> draw = positive(word, rest.next());
                default -> throw new IllegalArgumentException(USAGE);
            }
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
        Report report = new Report(out, console);
        for (Path file : files) {
            ScenarioStudy.run(file.toString(), Scenario.read(file), seeds, report);
        }
        if (files.isEmpty()) {
            List<Scenario> standard = Scenario.read(home.resolve("scenarios/standard.tsv"));
            ScenarioStudy.run("Standard scenarios", standard, seeds, report);
            SharingStudy.clients(seeds, report);
            List<Scenario> edges = Scenario.read(home.resolve("scenarios/edges.tsv"));
            ScenarioStudy.run("Edge cases", edges, seeds, report);
            SharingStudy.gateways(
                    Stream.concat(standard.stream(), edges.stream()).toList(), seeds, report);
            RandomStudy.run(RandomScenarios.draw(random, draw), seeds, report);
        }
        console.println("The tables and the plots are in " + out);
    }
}
