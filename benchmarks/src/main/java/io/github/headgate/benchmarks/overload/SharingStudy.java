package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.limiters.Contender;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.simulation.ScoresOverSeeds;
import io.github.headgate.benchmarks.report.Table;
import io.github.headgate.core.internal.policy.Priority;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Clients that share a limiter, and gateways that share an upstream. */
final class SharingStudy {

    private static final int GATEWAYS = 4;

    private SharingStudy() {}

    static void clients(int seeds, Report report) throws IOException {
        Map<String, PriorityScenarios.Case> cases = new LinkedHashMap<>();
        cases.put("critical among normal", PriorityScenarios.byPriority(Priority.CRITICAL, Priority.NORMAL));
        cases.put("normal among sheddable", PriorityScenarios.byPriority(Priority.NORMAL, Priority.SHEDDABLE));
        cases.put("the same with no priorities", PriorityScenarios.byPriority(Priority.NORMAL, Priority.NORMAL));
        cases.put("nine light clients, `fair-share`", PriorityScenarios.oneHeavyClient(true));
        cases.put("the same without", PriorityScenarios.oneHeavyClient(false));
        Table table = new Table(List.of("traffic", "the few succeed, %", "goodput, %", "p99"));
        cases.forEach((name, each) -> {
            ScoresOverSeeds scores = each.setup().runs(seeds);
            table.add(List.of(
                    name,
                    each.fewServed(scores),
                    scores.goodput(each.load()),
                    PhasedStudy.tailRatio(scores, each.load())));
        });
        report.add("Priorities and fair shares", table);
    }

    static void gateways(List<PhasedScenario> scenarios, int seeds, Report report) throws IOException {
        List<String> columns = new ArrayList<>(List.of("scenario"));
        Contender.WITH_PEERS.forEach(contender -> columns.add(contender.label()));
        columns.add("p99");
        Table table = new Table(columns);
        for (PhasedScenario scenario : scenarios) {
            List<ScoresOverSeeds> scores = Contender.WITH_PEERS.stream()
                    .map(contender ->
                            contender.bestRuns(scenario.toScenario(), GATEWAYS, seeds, runs -> runs.goodput(scenario)))
                    .toList();
            List<Object> row = new ArrayList<>(List.of(scenario.name()));
            scores.forEach(runs -> row.add(runs.goodput(scenario)));
            row.add(PhasedStudy.tailRatio(scores.get(0), scenario));
            table.add(row);
        }
        report.add("Four gateways: goodput together, % of the most possible", table);
    }
}
