package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** One gateway of a fleet, with all its policies attached. */
final class FleetInstance {

    final RateLimitEngine engine;
    final List<String> attached;

    FleetInstance(Ticker ticker, RemoteStore store, Policy... policies) {
        PolicySet set = PolicySet.of(policies);
        this.engine = RateLimitEngine.compile(set, ticker, store, null);
        this.attached = set.attachments().global();
    }

    CompletableFuture<Evaluation> send(Caller caller, Terms terms) {
        return engine.evaluateShared(attached, caller, terms).toCompletableFuture();
    }

    CompletableFuture<Evaluation> send(Caller caller) {
        return send(caller, Terms.PLAIN);
    }

    Evaluation decide(Caller caller) {
        return send(caller).getNow(null);
    }

    int passes(Caller caller, int requests) {
        return (int) IntStream.range(0, requests)
                .filter(i -> decide(caller) instanceof Evaluation.Admitted)
                .count();
    }
}
