package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.limiters.FixedLimiter;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import io.github.headgate.benchmarks.overload.scenario.Schedule;
import io.github.headgate.benchmarks.overload.simulation.Score;
import io.github.headgate.benchmarks.overload.simulation.Setup;
import java.util.HashMap;
import java.util.Map;

/** The yardstick for field scenarios: the one fixed limit, with no waiting, that serves the most callers. */
final class BestFixedLimit {

    /** The search doubles the limit, and then tries these ratios on either side of the best so far. */
    private static final double[] REFINEMENTS = {1.41, 1.19, 1.09, 1.04};

    private static final int HIGHEST = 1 << 20;

    private final Scenario scenario;
    private final Map<Integer, Score> tried = new HashMap<>();
    private int best = 1;

    private BestFixedLimit(Scenario scenario) {
        this.scenario = scenario;
    }

    /** The percentage of callers served; {@code none} is that with no limiter, which counts as a candidate. */
    static double served(Scenario scenario, int seeds, double none) {
        // No limit could add enough to show in a table.
        if (none >= 99.95) {
            return none;
        }
        int limit = new BestFixedLimit(scenario).search();
        return Math.max(
                none, new Setup(scenario, FixedLimiter.of(limit)).runs(seeds).served());
    }

    private int search() {
        double workers = scenario.upstream().workers().steps().stream()
                .mapToDouble(Schedule.Step::value)
                .min()
                .orElseThrow();
        best = (int) Math.max(1, workers / 4);
        int limit = best;
        while (limit < HIGHEST && consider(limit).refusals() > 0) {
            limit *= 2;
        }
        for (double ratio : REFINEMENTS) {
            int centre = best;
            consider((int) Math.max(1, Math.floor(centre / ratio)));
            consider((int) Math.ceil(centre * ratio));
        }
        return best;
    }

    private Score consider(int limit) {
        Score score = run(limit);
        best = score.served() > run(best).served() ? limit : best;
        return score;
    }

    private Score run(int limit) {
        return tried.computeIfAbsent(limit, absent -> new Setup(scenario, FixedLimiter.of(limit)).run(1));
    }
}
