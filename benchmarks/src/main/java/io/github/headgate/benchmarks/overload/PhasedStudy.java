package io.github.headgate.benchmarks.overload;

import static java.util.Objects.requireNonNull;

import io.github.headgate.benchmarks.overload.limiters.Contender;
import io.github.headgate.benchmarks.overload.scenario.Phase;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.simulation.Score;
import io.github.headgate.benchmarks.overload.simulation.ScoresOverSeeds;
import io.github.headgate.benchmarks.report.Plot;
import io.github.headgate.benchmarks.report.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every contender through the scenarios of one file. */
final class PhasedStudy {
    private static final List<Contender> PLOTTED =
            List.of(Contender.CAPACITY, Contender.GRADIENT2, Contender.VEGAS, Contender.AIMD);
    private static final List<Contender> PLOTTED_RATES = List.of(Contender.RATE_CAPACITY, Contender.RATE_EWMA);

    private PhasedStudy() {}

    static void run(String title, List<PhasedScenario> scenarios, int seeds, Report report) throws IOException {
        List<String> columns = Stream.concat(
                        Stream.of("scenario"), Contender.ALL.stream().map(Contender::label))
                .toList();
        Table goodput = new Table(columns);
        Table tails = new Table(List.of(
                "scenario", "tail", "tail with no queue", "ratio", "calls that failed, %", "median refusal, ms"));
        Map<Contender, Double> worst = new LinkedHashMap<>();
        for (PhasedScenario scenario : scenarios) {
            Map<Contender, ScoresOverSeeds> scores = new LinkedHashMap<>();
            Contender.ALL.forEach(contender -> scores.put(
                    contender, contender.bestRuns(scenario.toScenario(), 1, seeds, runs -> runs.goodput(scenario))));
            scores.forEach((contender, score) -> worst.merge(contender, score.goodput(scenario), Math::min));
            goodput.add(row(scenario.name(), scores.values().stream().map(runs -> runs.goodput(scenario))));
            ScoresOverSeeds ours = requireNonNull(scores.get(Contender.CAPACITY));
            double tail = ours.mean(Score::tail);
            double bare = scenario.shape().tail();
            tails.add(List.of(
                    scenario.name(),
                    tail,
                    bare,
                    tailRatio(ours, scenario),
                    ours.mean(Score::failed),
                    ours.mean(Score::medianRefusalMillis)));
            report.add(
                    scenario.name(),
                    plot(
                            scenario,
                            contender ->
                                    requireNonNull(scores.get(contender)).runs().get(0)));
        }
        goodput.add(row("**worst**", worst.values().stream()));
        report.add(title + ": goodput, % of the most possible", goodput);
        report.add(title + ": p99 latency, waiting included, over the service time, with `capacity`", tails);
    }

    /** The p99 latency as a multiple of the p99 with no queue. */
    static String tailRatio(ScoresOverSeeds scores, PhasedScenario scenario) {
        return String.format(
                Locale.ROOT, "%.2f", scores.mean(Score::tail) / scenario.shape().tail());
    }

    private static List<Object> row(String name, Stream<Double> figures) {
        return Stream.<Object>concat(Stream.of(name), figures).toList();
    }

    private static Plot plot(PhasedScenario scenario, Function<Contender, Score> run) {
        double slice = scenario.seconds() / Score.SLICES;
        double[] possible = IntStream.range(0, Score.SLICES)
                .mapToDouble(i -> scenario.possible(i * slice, (i + 1) * slice) / slice)
                .toArray();
        List<Plot.Line> goodput = lines(PLOTTED, run.andThen(Score::goodputOverTime));
        goodput.add(new Plot.Line("most possible", "#999", possible));
        return new Plot("seconds", scenario.seconds())
                .chart(scenario.name() + ": successes a second within the deadline", 1.1 * most(possible), goodput)
                .chart(
                        "concurrency limit",
                        4
                                * scenario.phases().stream()
                                        .mapToInt(Phase::workers)
                                        .max()
                                        .orElseThrow(),
                        lines(PLOTTED, run.andThen(Score::settingOverTime)))
                .chart("rate factor", 1, lines(PLOTTED_RATES, run.andThen(Score::settingOverTime)));
    }

    private static List<Plot.Line> lines(List<Contender> contenders, Function<Contender, double[]> values) {
        return IntStream.range(0, contenders.size())
                .mapToObj(i ->
                        new Plot.Line(contenders.get(i).label(), Plot.COLOURS.get(i), values.apply(contenders.get(i))))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static double most(double[] values) {
        return Math.max(1e-3, DoubleStream.of(values).max().orElseThrow());
    }
}
