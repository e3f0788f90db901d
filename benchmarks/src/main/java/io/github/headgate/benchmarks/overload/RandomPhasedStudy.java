package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.limiters.Contender;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.simulation.Setup;
import io.github.headgate.benchmarks.report.Plot;
import io.github.headgate.benchmarks.report.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Randomly drawn scenarios, each scored against its {@link BestLimitPerPhase}. */
final class RandomPhasedStudy {
    private static final double TARGET = 93;
    private static final int WORST_SHOWN = 10;

    private RandomPhasedStudy() {}

    static void run(List<PhasedScenario> scenarios, int seeds, Report report) throws IOException {
        report.save(
                "random.tsv",
                scenarios.stream()
                        .map(PhasedScenario::format)
                        .collect(Collectors.joining("\n", PhasedScenario.HEADER + "\n", "\n")));
        double[] yardsticks = scenarios.stream()
                .mapToDouble(scenario -> new Setup(scenario.toScenario(), BestLimitPerPhase.of(scenario))
                        .runs(seeds)
                        .goodput(scenario))
                .toArray();
        Table summary = new Table(List.of("limiter", "reach 93%", "median", "5th percentile", "worst"));
        List<Plot.Line> lines = new ArrayList<>();
        for (Contender contender : Contender.WITH_PEERS) {
            double[] shares = IntStream.range(0, scenarios.size())
                    .mapToDouble(i -> 100 * contender.goodput(scenarios.get(i), 1, seeds) / yardsticks[i])
                    .toArray();
            double[] sorted = DoubleStream.of(shares).sorted().toArray();
            long reached =
                    DoubleStream.of(shares).filter(share -> share >= TARGET).count();
            summary.add(List.of(
                    contender.label(),
                    reached + " of " + sorted.length,
                    sorted[sorted.length / 2],
                    sorted[sorted.length / 20],
                    sorted[0]));
            lines.add(new Plot.Line(contender.label(), Plot.COLOURS.get(lines.size()), sorted));
            if (contender.equals(Contender.CAPACITY)) {
                report.add("Random phases: the worst for `capacity`", worst(scenarios, shares));
            }
        }
        report.add("Random phases: goodput, % of the best fixed limit for each phase", summary);
        report.add(
                "random",
                new Plot("scenarios, from each limiter's worst to its best", scenarios.size())
                        .chart("goodput, % of the best fixed limit for each phase", 110, lines));
    }

    private static Table worst(List<PhasedScenario> scenarios, double[] shares) {
        Table table = new Table(List.of("scenario", "%", "shape", "queue", "phases"));
        IntStream.range(0, shares.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> shares[i]))
                .limit(WORST_SHOWN)
                .forEach(i -> {
                    PhasedScenario scenario = scenarios.get(i);
                    table.add(List.of(
                            scenario.name(),
                            shares[i],
                            scenario.shape().label(),
                            scenario.queue(),
                            scenario.formatPhases()));
                });
        return table;
    }
}
