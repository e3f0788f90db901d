package io.github.headgate.benchmarks.overload.simulation;

import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Runs that differ only in their seed. */
public record ScoresOverSeeds(List<Score> runs) {

    public double mean(ToDoubleFunction<Score> figure) {
        return runs.stream().mapToDouble(figure).average().orElseThrow();
    }

    public double served() {
        return mean(Score::served);
    }

    public double goodput(PhasedScenario scenario) {
        return mean(score -> score.goodput(scenario));
    }
}
