package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Two engines on one {@link MemoryStore}, which take requests in turn. */
final class TwoInstances implements StoreUnderTest {

    private final ManualTicker ticker = new ManualTicker();
    private final MemoryStore store = new MemoryStore(ticker);
    private final RateLimitEngine[] engines = new RateLimitEngine[2];
    private int last;

    @Override
    public void load(Policy... policies) {
        PolicySet set =
                PolicySet.of(Stream.of(policies).map(MemoryStore::shared).toArray(Policy[]::new));
        Arrays.setAll(engines, i -> RateLimitEngine.compile(set, ticker, store, engines[i]));
    }

    @Override
    public Evaluation evaluate(List<String> policies, Caller caller, Terms terms) {
        last = 1 - last;
        return engines[last]
                .evaluateShared(policies, caller, terms)
                .toCompletableFuture()
                .join();
    }

    @Override
    public Evaluation peek(List<String> policies, Caller caller, Terms terms) {
        return engines[last].peek(policies, caller, terms);
    }

    @Override
    public void charge(List<String> policies, Caller caller, Terms terms, Receipt receipt) {
        engines[1 - last].charge(policies, caller, terms, receipt);
    }

    @Override
    public void advance(Duration time) {
        ticker.advance(time);
    }
}
