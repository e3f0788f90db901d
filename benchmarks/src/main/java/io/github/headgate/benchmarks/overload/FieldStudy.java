package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.limiters.Contender;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import io.github.headgate.benchmarks.report.Table;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Scenarios in the field format, scored by the percentage of callers served. */
final class FieldStudy {

    /** With no limiter serving this much, a scenario is healthy. */
    private static final double HEALTHY = 99.9;

    /** A limiter passes a healthy scenario if it loses fewer points than this. */
    private static final double HARMLESS_LOSS = 0.5;

    /** It passes any other if it reaches this percentage of the best fixed limit. */
    private static final double SHARE_OF_BEST = 93;

    private static final int WORST_SHOWN = 5;

    /** {@code served} is in the order of {@link Contender#WITH_PEERS}. */
    record Row(String scenario, double none, double best, List<Double> served) {

        boolean isHealthy() {
            return none >= HEALTHY;
        }

        /** Points gained on no limiter if healthy, and otherwise the percentage of the best fixed limit. */
        double mark(int contender) {
            return isHealthy() ? served.get(contender) - none : 100 * served.get(contender) / best;
        }

        boolean passes(int contender) {
            return isHealthy() ? mark(contender) > -HARMLESS_LOSS : 100 * served.get(contender) >= SHARE_OF_BEST * best;
        }
    }

    private FieldStudy() {}

    /** Prints a tab-separated table, each row as soon as it is known. */
    static List<Row> run(List<Scenario> scenarios, int seeds, PrintStream console) {
        console.println(line(
                Stream.of("scenario", "none", "best"),
                Contender.WITH_PEERS.stream().map(Contender::label)));
        List<Row> rows = new ArrayList<>();
        for (Scenario scenario : scenarios) {
            double none = Contender.NONE.served(scenario, seeds);
            List<Double> served = Contender.WITH_PEERS.stream()
                    .map(contender -> contender.served(scenario, seeds))
                    .toList();
            Row row = new Row(scenario.name(), none, BestFixedLimit.served(scenario, seeds, none), served);
            console.println(line(
                    Stream.of(row.scenario()),
                    Stream.concat(Stream.of(row.none(), row.best()), served.stream())
                            .map(figure -> String.format(Locale.ROOT, "%.2f", figure))));
            rows.add(row);
        }
        return rows;
    }

    private static String line(Stream<String> first, Stream<String> rest) {
        return Stream.concat(first, rest).collect(Collectors.joining("\t"));
    }

    static void summarize(List<Row> rows, Report report) throws IOException {
        List<Row> healthy = rows.stream().filter(Row::isHealthy).toList();
        List<Row> troubled = rows.stream().filter(row -> !row.isHealthy()).toList();
        Table summary =
                new Table(List.of("limiter", "healthy: lose under 0.5 points", "others: reach 93% of the best"));
        for (int i = 0; i < Contender.WITH_PEERS.size(); i++) {
            summary.add(List.of(Contender.WITH_PEERS.get(i).label(), passed(healthy, i), passed(troubled, i)));
        }
        report.add("Random scenarios", summary);
        Table worst = new Table(List.of("scenario", "no limiter", "best", "capacity"));
        for (List<Row> kind : List.of(healthy, troubled)) {
            kind.stream()
                    .sorted(Comparator.comparingDouble(row -> row.mark(0)))
                    .limit(WORST_SHOWN)
                    .forEach(row -> worst.add(List.of(
                            row.scenario(), row.none(), row.best(), row.served().get(0))));
        }
        report.add("Random scenarios: the worst of each kind for `capacity`", worst);
    }

    private static String passed(List<Row> rows, int contender) {
        return rows.stream().filter(row -> row.passes(contender)).count() + " of " + rows.size();
    }
}
