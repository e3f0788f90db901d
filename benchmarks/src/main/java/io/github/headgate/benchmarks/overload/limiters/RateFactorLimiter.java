package io.github.headgate.benchmarks.overload.limiters;

import io.github.headgate.benchmarks.engine.Engines;
import io.github.headgate.benchmarks.engine.KnownRequest;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import io.github.headgate.benchmarks.overload.simulation.Limiter;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Feedback;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.policy.Ticker;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Headgate's engine under an adaptive factor: a quota of 1.2 times the peak, and half the deadline as threshold. */
final class RateFactorLimiter implements Limiter {

    private static final KnownRequest REQUEST = new KnownRequest("192.0.2.1", null);

    private final RateLimitEngine engine;
    private final ActivePolicy policy;

    private RateFactorLimiter(AdaptiveOptions.Algorithm algorithm, Scenario scenario, Ticker ticker) {
        Policy options = Engines.adaptivePolicy(
                algorithm,
                Duration.ofNanos(Math.round(scenario.streams().get(0).deadline() * 1e9 / 2)),
                RateRule.of(List.of(), new Window((long) Math.ceil(1.2 * scenario.peakRate()), Duration.ofSeconds(1))));
        engine = Engines.compile(PolicySet.of(options), ticker);
        policy = engine.policy(options.name()).orElseThrow();
    }

    static Limiter.Factory of(AdaptiveOptions.Algorithm algorithm) {
        return (scenario, ticker) -> new RateFactorLimiter(algorithm, scenario, ticker);
    }

    @Override
    public @Nullable Permit tryAcquire(Request request) {
        Feedback feedback = Engines.decide(engine, REQUEST).feedback();
        return feedback == null
                ? null
                : (success, latencyNanos) ->
                        feedback.recordOutcome(success ? Outcome.SUCCESS : Outcome.ERROR, latencyNanos);
    }

    @Override
    public double setting() {
        return policy.factorFor(KnownRequest.SERVICE);
    }
}
