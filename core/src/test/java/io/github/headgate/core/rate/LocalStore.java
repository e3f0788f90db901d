package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import java.time.Duration;
import java.util.List;

/** The engine as it runs by default. */
public final class LocalStore implements StoreUnderTest {

    private final ManualTicker ticker = new ManualTicker();
    private RateLimitEngine engine;

    @Override
    public void load(Policy... policies) {
        engine = RateLimitEngine.compile(PolicySet.of(policies), ticker, engine);
    }

    @Override
    public Evaluation evaluate(List<String> policies, Caller caller, Terms terms) {
        return engine.evaluate(policies, caller, terms);
    }

    @Override
    public Evaluation peek(List<String> policies, Caller caller, Terms terms) {
        return engine.peek(policies, caller, terms);
    }

    @Override
    public void charge(List<String> policies, Caller caller, Terms terms, Receipt receipt) {
        engine.charge(policies, caller, terms, receipt);
    }

    @Override
    public void advance(Duration time) {
        ticker.advance(time);
    }
}
