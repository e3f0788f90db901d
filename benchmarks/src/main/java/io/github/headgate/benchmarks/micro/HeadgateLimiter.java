package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.RateLimitEngine;
import java.util.List;
import java.util.stream.IntStream;

/** The rate engine on the system clock, with policies that select by address. */
final class HeadgateLimiter implements KeyedLimiter {

    private final RateLimitEngine engine;
    private final List<String> names;
    private final int cellsPerKey;

    HeadgateLimiter(int policies, Window... windows) {
        PolicySet set = PolicySet.of(IntStream.range(0, policies)
                .mapToObj(i -> Policy.of("policy-" + i, RateRule.of(List.of(Selector.IP), windows)))
                .toArray(Policy[]::new));
        this.engine = RateLimitEngine.compile(set, Ticker.system(), null);
        this.names = set.attachments().global();
        this.cellsPerKey = policies * windows.length;
    }

    @Override
    public Evaluation check(String key) {
        return engine.check(names, () -> key);
    }

    @Override
    public boolean admits(String key) {
        return check(key) instanceof Evaluation.Admitted;
    }

    @Override
    public long keysHeld() {
        return engine.liveKeys() / cellsPerKey;
    }
}
