package io.github.headgate.benchmarks.overload;

import io.github.headgate.benchmarks.overload.limiters.HeadgateLimiter;
import io.github.headgate.benchmarks.overload.scenario.Phase;
import io.github.headgate.benchmarks.overload.scenario.PhasedScenario;
import io.github.headgate.benchmarks.overload.scenario.RequestStream;
import io.github.headgate.benchmarks.overload.scenario.Shape;
import io.github.headgate.benchmarks.overload.simulation.ScoresOverSeeds;
import io.github.headgate.benchmarks.overload.simulation.Setup;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.traffic.Call;
import java.util.List;
import java.util.stream.IntStream;

/** Overload by clients that differ in priority or in weight. The upstream serves 1,000 requests a second. */
final class PriorityScenarios {

    /** {@code few} are the indexes of the streams that deserve to be served. */
    record Case(PhasedScenario load, Setup setup, List<Integer> few) {

        double fewServed(ScoresOverSeeds scores) {
            return scores.mean(
                    score -> score.served(few.stream().mapToInt(i -> i).toArray()));
        }
    }

    private PriorityScenarios() {}

    /** Five times capacity, of which the few need 30% of capacity. */
    static Case byPriority(Priority few, Priority many) {
        PhasedScenario load = surgeTo(5000);
        List<RequestStream> streams =
                List.of(load.stream("api", 0.06, few, null), load.stream("api", 0.94, many, null));
        return new Case(load, new Setup(load.toScenario(streams), HeadgateLimiter.of(Algorithm.CAPACITY)), List.of(0));
    }

    /** Nine clients together need half of capacity, and a tenth sends ten times capacity. */
    static Case oneHeavyClient(boolean fairShare) {
        PhasedScenario load = surgeTo(10_500);
        List<RequestStream> streams = IntStream.range(0, 10)
                .mapToObj(
                        i -> load.stream("api", (i < 9 ? 500.0 / 9 : 10_000) / 10_500, Priority.NORMAL, "client-" + i))
                .toList();
        AdaptiveConcurrencyLimitOptions usual = AdaptiveConcurrencyLimitOptions.defaults(Algorithm.CAPACITY);
        AdaptiveConcurrencyLimitOptions options = new AdaptiveConcurrencyLimitOptions(
                usual.algorithm(),
                usual.name(),
                usual.initialLimit(),
                usual.minLimit(),
                usual.maxLimit(),
                usual.decreaseFactor(),
                usual.latencyTolerance(),
                usual.failureThreshold(),
                usual.samplingWindow(),
                usual.releaseOn(),
                usual.scope(),
                fairShare ? List.of(Selector.CREDENTIAL) : List.of(),
                usual.maxWait(),
                usual.steer());
        Setup setup = new Setup(load.toScenario(streams), HeadgateLimiter.of(options, Call.AUTOMATIC));
        return new Case(load, setup, IntStream.range(0, 9).boxed().toList());
    }

    private static PhasedScenario surgeTo(double arrivals) {
        List<Phase> phases = List.of(new Phase(30, 500, 20, 20), new Phase(120, arrivals, 20, 20));
        return new PhasedScenario("priorities", Shape.LOGNORMAL, -1, 0, 200, 1000, 30, phases);
    }
}
