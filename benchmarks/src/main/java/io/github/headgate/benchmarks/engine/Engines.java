package io.github.headgate.benchmarks.engine;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.policy.Ticker;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Makes and calls an engine that has no shared store. */
public final class Engines {

    private Engines() {}

    public static RateLimitEngine compile(PolicySet policies, Ticker ticker) {
        EngineState state =
                new EngineState(ticker, Clock.systemUTC(), null, (terms, reached, from, to) -> {}, fault -> {
                    throw new IllegalStateException(fault);
                });
        return RateLimitEngine.compile(policies, state, null);
    }

    /** As in the gateway, a ticket is ended only if it holds something. */
    public static Ticket decide(RateLimitEngine engine, RequestView request) {
        Ticket ticket = engine.admit(request);
        if (ticket.duties().end()) {
            ticket.end();
        }
        return ticket;
    }

    /** A policy whose factor has the default options, but for these two. */
    public static Policy adaptivePolicy(
            AdaptiveOptions.Algorithm algorithm, Duration latencyThreshold, RateRule... rules) {
        AdaptiveOptions usual = AdaptiveOptions.DEFAULTS;
        AdaptiveOptions adaptive = new AdaptiveOptions(
                algorithm,
                usual.ewmaWindow(),
                usual.errorThreshold(),
                latencyThreshold,
                usual.minFactor(),
                usual.maxFactor(),
                usual.originSignals(),
                usual.maxBackoff(),
                usual.scope());
        return new Policy(
                "adaptive",
                false,
                Set.of(),
                false,
                List.of(rules),
                List.of(),
                List.of(),
                adaptive,
                null,
                null,
                Conditions.NONE,
                Conditions.NONE);
    }
}
