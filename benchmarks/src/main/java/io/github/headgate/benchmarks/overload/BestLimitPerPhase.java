package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.limiters.FixedLimiter;
import io.github.headgate.benchmarks.overload.scenario.Phase;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.simulation.Limiter;
import io.github.headgate.benchmarks.overload.simulation.Setup;
import java.util.List;

/** The yardstick for random scenarios: for each phase, the fixed limit that scores best on that phase alone. */
final class BestLimitPerPhase {

    private static final double[] TIMES_WORKERS = {1, 1.25, 1.5, 2, 3, 4, 6, 9, 14, 20, 30};

    /** Not among the seeds of the scored runs, so that the search cannot pick their luck. */
    private static final long SEED = 0;

    private BestLimitPerPhase() {}

    static Limiter.Factory of(PhasedScenario scenario) {
        return FixedLimiter.of(scenario.schedule(phase -> search(scenario, phase)));
    }

    private static int search(PhasedScenario whole, Phase phase) {
        PhasedScenario alone = new PhasedScenario(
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
            double goodput = new Setup(alone.toScenario(), FixedLimiter.of(limit))
                    .run(SEED)
                    .goodput(alone);
            misses = goodput > bestGoodput ? 0 : misses + 1;
            if (misses == 0) {
                best = limit;
                bestGoodput = goodput;
            }
        }
        return best;
    }
}
