package io.github.headgate.benchmarks.overload;

import io.github.headgate.core.adaptive.AdaptiveController;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.RateLimitEngine;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Headgate's rate engine under an adaptive factor: a quota of 1.2 times the peak, and half the deadline as threshold. */
final class RateGate implements Gate {

    private static final String POLICY = "quota";
    private static final List<String> POLICIES = List.of(POLICY);
    private static final Caller CALLER = () -> "192.0.2.1";

    private final RateLimitEngine engine;
    private final AdaptiveController controller;

    private RateGate(AdaptiveOptions.Algorithm algorithm, Scenario scenario, Ticker ticker) {
        AdaptiveOptions usual = AdaptiveOptions.DEFAULTS;
        AdaptiveOptions options = new AdaptiveOptions(
                algorithm,
                usual.ewmaWindow(),
                usual.errorThreshold(),
                Duration.ofNanos(Math.round(scenario.deadlineMs() * 1e6 / 2)),
                usual.minFactor(),
                usual.maxFactor(),
                usual.originSignals(),
                usual.maxBackoff(),
                usual.scope());
        Window quota = new Window((long) Math.ceil(1.2 * scenario.peakArrivals()), Duration.ofSeconds(1));
        Policy policy = Policy.of(POLICY, RateRule.of(List.of(), quota)).with(options);
        engine = RateLimitEngine.compile(PolicySet.of(policy), ticker, null);
        controller = AdaptiveController.compile(List.of(policy), ticker, null);
    }

    static Gate.Factory of(AdaptiveOptions.Algorithm algorithm) {
        return (scenario, ticker) -> new RateGate(algorithm, scenario, ticker);
    }

    @Override
    public @Nullable Pass admit(Source source) {
        if (engine.evaluate(POLICIES, CALLER, policy -> setting()) instanceof Evaluation.Limited) {
            controller.recordLimited(POLICY, "");
            return null;
        }
        return (success, latencyNanos) ->
                controller.recordOutcome(POLICY, "", success ? Outcome.SUCCESS : Outcome.ERROR, latencyNanos);
    }

    @Override
    public double setting() {
        return controller.factorFor(POLICY, "");
    }
}
