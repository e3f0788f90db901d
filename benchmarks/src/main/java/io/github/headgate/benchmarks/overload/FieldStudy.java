package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.limiters.Contender;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import io.github.headgate.benchmarks.overload.simulation.ScoresOverSeeds;
import io.github.headgate.benchmarks.report.Table;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Scenarios in the field format, scored by the percentage of callers served. */
final class FieldStudy {

    /** With no limiter serving this much, a scenario is healthy. */
    private static final double HEALTHY = 99.9;

    /** A limiter does no harm if it is within so many points of no limiter, or above it. */
    private static final double HARMLESS_LOSS = 1;

    /** An overload is won at this percentage of the best fixed limit, and lost under the second. */
    private static final double WON = 93;

    private static final double LOST = 80;

    private static final int WORST_SHOWN = 5;

    /** {@code served} is in the order of {@link Contender#WITH_PEERS}. */
    record Row(String scenario, double none, double best, List<Double> served) {

        boolean isHealthy() {
            return none >= HEALTHY;
        }

        double gainOnNone(int contender) {
            return served.get(contender) - none;
        }

        /** In percent. Where nothing can be served, nothing is missed. */
        double shareOfBest(int contender) {
            return best == 0 ? 100 : 100 * served.get(contender) / best;
        }
    }

    private FieldStudy() {}

    /** Prints a tab-separated table. */
    static List<Row> run(List<Scenario> scenarios, int gateways, int seeds, PrintStream console) {
        console.println(line(
                Stream.of("scenario", "none", "best"),
                Contender.WITH_PEERS.stream().map(Contender::label)));
        List<Row> rows = new ArrayList<>();
        scenarios.parallelStream().map(each -> score(each, gateways, seeds)).forEachOrdered(row -> {
            console.println(line(
                    Stream.of(row.scenario()),
                    Stream.concat(Stream.of(row.none(), row.best()), row.served().stream())
                            .map(figure -> String.format(Locale.ROOT, "%.2f", figure))));
            rows.add(row);
        });
        return rows;
    }

    private static Row score(Scenario scenario, int gateways, int seeds) {
        double none = Contender.NONE.served(scenario, seeds);
        List<Double> served = Contender.WITH_PEERS.stream()
                .map(contender -> contender
                        .bestRuns(scenario, gateways, seeds, ScoresOverSeeds::served)
                        .served())
                .toList();
        return new Row(scenario.name(), none, BestFixedLimit.served(scenario, seeds, none), served);
    }

    private static String line(Stream<String> first, Stream<String> rest) {
        return Stream.concat(first, rest).collect(Collectors.joining("\t"));
    }

    static void summarize(List<Row> rows, Report report) throws IOException {
        List<Row> healthy = rows.stream().filter(Row::isHealthy).toList();
        List<Row> overloads = rows.stream().filter(row -> !row.isHealthy()).toList();
        Table summary = new Table(
                List.of("limiter", "healthy: no harm", "overloads: no harm", "reach 93% of the best", "reach 80%"));
        for (int i = 0; i < Contender.WITH_PEERS.size(); i++) {
            int contender = i;
            summary.add(List.of(
                    Contender.WITH_PEERS.get(i).label(),
                    count(healthy, row -> row.gainOnNone(contender) >= -HARMLESS_LOSS),
                    count(overloads, row -> row.gainOnNone(contender) >= -HARMLESS_LOSS),
                    count(overloads, row -> row.shareOfBest(contender) >= WON),
                    count(overloads, row -> row.shareOfBest(contender) >= LOST)));
        }
        report.add("Random scenarios", summary);
        Table worst = new Table(List.of("scenario", "no limiter", "best", "capacity"));
        Stream.concat(worstOf(rows, row -> row.gainOnNone(0)), worstOf(overloads, row -> row.shareOfBest(0)))
                .forEach(row -> worst.add(List.of(
                        row.scenario(), row.none(), row.best(), row.served().get(0))));
        report.add("Random scenarios: the worst for `capacity`, against no limiter and against the best", worst);
    }

    private static Stream<Row> worstOf(List<Row> rows, ToDoubleFunction<Row> mark) {
        return rows.stream().sorted(Comparator.comparingDouble(mark)).limit(WORST_SHOWN);
    }

    private static String count(List<Row> rows, Predicate<Row> passes) {
        return rows.stream().filter(passes).count() + " of " + rows.size();
    }
}
