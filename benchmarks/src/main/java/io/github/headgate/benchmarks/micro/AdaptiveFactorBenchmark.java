package io.github.headgate.benchmarks.micro;

import io.github.headgate.benchmarks.engine.Engines;
import io.github.headgate.core.internal.adaptive.AdaptiveController;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The two calls that an adaptive policy adds to a request. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class AdaptiveFactorBenchmark {

    @Param
    public AdaptiveOptions.Algorithm algorithm;

    private AdaptiveController controller;
    private String name;

    @Setup
    public void compile() {
        Policy policy = Engines.adaptivePolicy(algorithm, AdaptiveOptions.DEFAULTS.latencyThreshold());
        name = policy.name();
        controller = AdaptiveController.compile(List.of(policy), Ticker.system(), null);
    }

    @Benchmark
    public double factorFor() {
        return controller.factorFor(name, "orders");
    }

    @Benchmark
    public void recordOutcome(RequestCursor cursor) {
        int call = cursor.advance(100);
        controller.recordOutcome(
                name, "orders", call == 0 ? Outcome.ERROR : Outcome.SUCCESS, 1_000_000L + 1000L * call);
    }
}
