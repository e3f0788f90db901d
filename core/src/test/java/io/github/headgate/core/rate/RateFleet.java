package io.github.headgate.core.rate;

import io.github.headgate.core.admission.TestGateway;
import io.github.headgate.core.admission.TestRequest;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Store;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Instances that take requests in turn, with every rule in the store under test. */
public final class RateFleet {

    private final StoreUnderTest store;
    private final List<TestGateway> instances;
    private int last;

    public RateFleet(StoreUnderTest store, int size) {
        this.store = store;
        this.instances = Stream.generate(() -> new TestGateway(store.ticker(), store.store()))
                .limit(size)
                .toList();
    }

    /** Refreshes every instance. A request meets the policies that its route names. */
    public void load(Policy... policies) {
        Store kind = store.store() == null ? Store.LOCAL : Store.REDIS;
        Policy[] stored =
                Stream.of(policies).map(policy -> policy.withStore(kind)).toArray(Policy[]::new);
        instances.forEach(instance -> instance.define(stored));
    }

    public void setFactor(String policy, double factor) {
        instances.forEach(instance -> instance.policy(policy).pin(factor, Duration.ofDays(3650)));
    }

    public Ticket decide(List<String> policies, TestRequest request) {
        return next().decide(request.to("orders", policies.toArray(String[]::new)));
    }

    public Ticket forecast(List<String> policies, TestRequest request) {
        return next().forecast(request.to("orders", policies.toArray(String[]::new)));
    }

    /** Returns once the store has the charge. */
    public void serve(Ticket ticket, Receipt receipt) {
        instances.get(0).serve(ticket, receipt);
        store.catchUp();
    }

    public void advance(Duration time) {
        store.advance(time);
    }

    private synchronized TestGateway next() {
        last = (last + 1) % instances.size();
        return instances.get(last);
    }
}
