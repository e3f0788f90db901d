package io.github.headgate.benchmarks.overload;

import java.util.List;

/** The yardstick for random scenarios: for each phase, the fixed limit that scores best on that phase alone. */
final class BestFixedLimits {

    private static final double[] TIMES_WORKERS = {1, 1.25, 1.5, 2, 3, 4, 6, 9, 14, 20, 30};

    /** Not among the seeds of the scored runs, so that the search cannot pick their luck. */
    private static final long SEED = 0;

    private BestFixedLimits() {}

    static Gate.Factory of(Scenario scenario) {
        return ScheduledGate.of(
                scenario.phases().stream().map(phase -> search(scenario, phase)).toList());
    }

    private static int search(Scenario whole, Phase phase) {
        Scenario alone = new Scenario(
                whole.name(),
                whole.shape(),
                whole.queue(),
                whole.errors(),
                whole.deadlineMs(),
                whole.timeoutMs(),
                0,
                List.of(phase));
        int best = phase.workers();
        double bestGoodput = -1;
        int misses = 0;
        for (int i = 0; i < TIMES_WORKERS.length && misses < 2; i++) {
            int limit = (int) Math.ceil(TIMES_WORKERS[i] * phase.workers());
            double goodput = new Simulation(new Trial(alone, ScheduledGate.of(List.of(limit))), SEED)
                    .run()
                    .goodput();
            misses = goodput > bestGoodput ? 0 : misses + 1;
            if (misses == 0) {
                best = limit;
                bestGoodput = goodput;
            }
        }
        return best;
    }
}
