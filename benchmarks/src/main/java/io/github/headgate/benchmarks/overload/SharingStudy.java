package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.report.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Clients that share a limiter, and gateways that share an upstream. */
final class SharingStudy {

    private SharingStudy() {}

    static void clients(int seeds, Report report) throws IOException {
        Table table = new Table(List.of("traffic", "the few succeed, %", "goodput, %"));
        table.add(row("critical among normal", Crowds.critical().run(seeds), 1));
        table.add(row("normal among sheddable", Crowds.sheddable().run(seeds), 1));
        table.add(row("the same with no priorities", Crowds.equals().run(seeds), 1));
        table.add(row(
                "nine light clients, `fair-share`", Crowds.oneHeavyClient(true).run(seeds), 9));
        table.add(row("the same without", Crowds.oneHeavyClient(false).run(seeds), 9));
        report.add("Priorities and fair shares", table);
    }

    private static List<Object> row(String name, Trial.Scores scores, int few) {
        return List.of(name, scores.mean(score -> score.succeeded(0, few)), scores.goodput());
    }

    static void gateways(List<Scenario> scenarios, int seeds, Report report) throws IOException {
        Table table = new Table(Stream.concat(
                        Stream.of("scenario"), Contender.WITH_PEERS.stream().map(Contender::label))
                .toList());
        for (Scenario scenario : scenarios) {
            List<Object> row = new ArrayList<>(List.of(scenario.name()));
            Contender.WITH_PEERS.forEach(contender -> row.add(new Trial(scenario, contender.gate(), 4, Source.ONE)
                    .run(seeds)
                    .goodput()));
            table.add(row);
        }
        report.add("Four gateways: goodput together, % of the most possible", table);
    }
}
