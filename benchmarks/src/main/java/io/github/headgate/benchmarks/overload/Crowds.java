package io.github.headgate.benchmarks.overload;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.Selector;
import java.util.List;
import java.util.stream.IntStream;

/** Overload by clients that differ in priority or in weight. The upstream serves 1,000 requests a second. */
final class Crowds {

    private Crowds() {}

    /** Five times capacity. Source 0 is critical and needs 30% of capacity; the rest is normal. */
    static Trial critical() {
        return byPriority(Priority.CRITICAL, Priority.NORMAL);
    }

    /** Five times capacity. Source 0 is normal and needs 30% of capacity; the rest is sheddable. */
    static Trial sheddable() {
        return byPriority(Priority.NORMAL, Priority.SHEDDABLE);
    }

    /** The same load with no priorities. */
    static Trial equals() {
        return byPriority(Priority.NORMAL, Priority.NORMAL);
    }

    /** Sources 0 to 8 together need half of capacity, and source 9 sends ten times capacity. */
    static Trial oneHeavyClient(boolean fairShare) {
        List<Source> sources = IntStream.range(0, 10)
                .mapToObj(key -> new Source((key < 9 ? 500.0 / 9 : 10_000) / 10_500, Priority.NORMAL, key))
                .toList();
        AdaptiveConcurrencyLimitOptions usual =
                AdaptiveConcurrencyLimitOptions.defaults(AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY);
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
                fairShare ? List.of(Selector.CREDENTIAL) : List.of());
        return new Trial(surgeTo(10_500), ConcurrencyGate.of(options), 1, sources);
    }

    private static Trial byPriority(Priority few, Priority many) {
        List<Source> sources = List.of(new Source(0.06, few, 0), new Source(0.94, many, 0));
        return new Trial(surgeTo(5000), Contender.CAPACITY.gate(), 1, sources);
    }

    private static Scenario surgeTo(double arrivals) {
        List<Phase> phases = List.of(new Phase(30, 500, 20, 20), new Phase(120, arrivals, 20, 20));
        return new Scenario("crowd", Shape.LOGNORMAL, -1, 0, 200, 1000, 30, phases);
    }
}
