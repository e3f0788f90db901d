package io.github.headgate.core.admission;

import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.rate.MemoryStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Drives generations as the gateway does, on an injected clock and a store in memory. */
final class TestGateway {

    static final Placement ANYWHERE = new Placement(null, "", List.of(), "", List.of());

    final ManualTicker ticker = new ManualTicker();
    final MemoryStore store = new MemoryStore(ticker);
    Generation generation;

    /** Reloads, with the policies attached globally in this order. */
    void load(Policy... policies) {
        generation = Generation.compile(PolicySet.of(policies), ticker, store, generation);
    }

    Selection select(Request request) {
        return generation.select(generation.attachedTo(ANYWHERE), request);
    }

    CompletableFuture<Decision> send(Request request) {
        Selection selection = select(request);
        return selection.isShared()
                ? generation.admitShared(selection, request).toCompletableFuture()
                : CompletableFuture.completedFuture(generation.admit(selection, request));
    }

    Decision decide(Request request) {
        return send(request).getNow(null);
    }

    Passage admit(Request request) {
        return ((Decision.Admitted) decide(request)).passage();
    }

    /** How many are admitted. They stay in flight. */
    int passes(Request request, int requests) {
        return (int) IntStream.range(0, requests)
                .filter(i -> decide(request) instanceof Decision.Admitted)
                .count();
    }

    PolicyHandle policy(String name) {
        return generation.policy(name).orElseThrow();
    }

    int inFlight(String policy) {
        return policy(policy).limiter("orders").inFlight();
    }
}
