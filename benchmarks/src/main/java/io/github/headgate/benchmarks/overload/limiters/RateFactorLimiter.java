package io.github.headgate.benchmarks.overload.limiters;

import io.github.headgate.benchmarks.overload.scenario.Scenario;
import io.github.headgate.benchmarks.overload.simulation.Limiter;
import io.github.headgate.core.adaptive.AdaptiveController;
import io.github.headgate.core.concurrency.Permit;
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
final class RateFactorLimiter implements Limiter {

    private static final String POLICY = "quota";
    private static final List<String> POLICIES = List.of(POLICY);
    private static final Caller CALLER = () -> "192.0.2.1";

    private final RateLimitEngine engine;
    private final AdaptiveController controller;

    private RateFactorLimiter(AdaptiveOptions.Algorithm algorithm, Scenario scenario, Ticker ticker) {
        AdaptiveOptions usual = AdaptiveOptions.DEFAULTS;
        AdaptiveOptions options = new AdaptiveOptions(
                algorithm,
                usual.ewmaWindow(),
                usual.errorThreshold(),
                Duration.ofNanos(Math.round(scenario.streams().get(0).deadline() * 1e9 / 2)),
                usual.minFactor(),
                usual.maxFactor(),
                usual.originSignals(),
                usual.maxBackoff(),
                usual.scope());
        Window quota = new Window((long) Math.ceil(1.2 * scenario.peakRate()), Duration.ofSeconds(1));
        Policy policy = Policy.of(POLICY, RateRule.of(List.of(), quota)).with(options);
        engine = RateLimitEngine.compile(PolicySet.of(policy), ticker, null);
        controller = AdaptiveController.compile(List.of(policy), ticker, null);
    }

    static Limiter.Factory of(AdaptiveOptions.Algorithm algorithm) {
        return (scenario, ticker) -> new RateFactorLimiter(algorithm, scenario, ticker);
    }

    @Override
    public @Nullable Permit tryAcquire(Request request) {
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
