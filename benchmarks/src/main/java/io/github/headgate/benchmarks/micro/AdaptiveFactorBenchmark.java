package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.adaptive.AdaptiveController;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.signal.Outcome;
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

    @Setup
    public void compile() {
        AdaptiveOptions usual = AdaptiveOptions.DEFAULTS;
        AdaptiveOptions options = new AdaptiveOptions(
                algorithm,
                usual.ewmaWindow(),
                usual.errorThreshold(),
                usual.latencyThreshold(),
                usual.minFactor(),
                usual.maxFactor(),
                usual.originSignals(),
                usual.maxBackoff(),
                usual.scope());
        controller = AdaptiveController.compile(List.of(Policy.of("api").with(options)), Ticker.system(), null);
    }

    @Benchmark
    public double factorFor() {
        return controller.factorFor("api", "orders");
    }

    @Benchmark
    public void recordOutcome(RequestCursor cursor) {
        int call = cursor.advance(100);
        controller.recordOutcome(
                "api", "orders", call == 0 ? Outcome.ERROR : Outcome.SUCCESS, 1_000_000L + 1000L * call);
    }
}
