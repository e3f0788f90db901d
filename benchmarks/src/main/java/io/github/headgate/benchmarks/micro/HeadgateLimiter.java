package io.github.headgate.benchmarks.micro;

import io.github.headgate.benchmarks.engine.Engines;
import io.github.headgate.benchmarks.engine.KnownRequest;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.stream.IntStream;

/** The call that the gateway makes for each request, on the system clock, with global policies that select by address. */
final class HeadgateLimiter implements KeyedLimiter {

    private final RateLimitEngine engine;
    private final int cellsPerKey;

    HeadgateLimiter(int policies, Window... windows) {
        PolicySet set = PolicySet.of(IntStream.range(0, policies)
                .mapToObj(i -> Policy.of("policy-" + i, RateRule.of(List.of(Selector.IP), windows)))
                .toArray(Policy[]::new));
        this.engine = Engines.compile(set, Ticker.system());
        this.cellsPerKey = policies * windows.length;
    }

    @Override
    public Ticket check(String key) {
        return Engines.decide(engine, new KnownRequest(key, null));
    }

    @Override
    public boolean admits(String key) {
        return check(key).isAdmitted();
    }

    @Override
    public long keysHeld() {
        return engine.policies().stream()
                        .mapToLong(policy -> policy.keys().liveKeys())
                        .sum()
                / cellsPerKey;
    }
}
