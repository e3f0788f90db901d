package io.github.headgate.core.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.rate.KeyStanding;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.policy.ManualTicker;
import io.github.headgate.core.rate.MemoryStore;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One instance's engine, driven as a gateway drives it, on an injected clock. */
public final class TestGateway {

    /** The wall clock's time when the gateway is made. An hour and a day begin then. */
    public static final Instant START = Instant.parse("2027-01-04T00:00:00Z");

    static final Attachments UNATTACHED = new Attachments(List.of(), Map.of(), Map.of(), Map.of(), Map.of());

    public final ManualTicker ticker;
    public final ManualScheduler scheduler;
    public final EngineState state;

    /** Those that came too late for a ticket's decision. */
    public final List<Throwable> faults = new CopyOnWriteArrayList<>();

    /** The counts of the thresholds that quotas have passed. */
    public final List<Long> thresholds = new CopyOnWriteArrayList<>();

    public volatile RateLimitEngine engine;

    /** With no shared store. */
    public TestGateway() {
        this(new ManualTicker(), null);
    }

    public TestGateway(MemoryStore store) {
        this(store.ticker(), store);
    }

    public TestGateway(ManualTicker ticker, SharedStore store) {
        this(ticker, store, new ManualScheduler(ticker));
    }

    public TestGateway(ManualTicker ticker, SharedStore store, ManualScheduler scheduler) {
        this.ticker = ticker;
        this.scheduler = scheduler;
        this.state = new EngineState(
                ticker, ticker.clockFrom(START), store, (terms, reached, from, to) -> thresholds.add(to), faults::add);
    }

    /** Refreshes, with the policies attached globally in this order. */
    public TestGateway load(Policy... policies) {
        return load(PolicySet.of(policies));
    }

    /** Refreshes, with the policies attached to no request but those whose route names them. */
    public TestGateway define(Policy... policies) {
        return load(new PolicySet(List.of(policies), UNATTACHED, PolicySet.DEFAULT_MAX_KEYS, Set.of(), Prices.NONE));
    }

    public TestGateway load(PolicySet set) {
        engine = RateLimitEngine.compile(set, state, engine);
        return this;
    }

    /** Starts a request that can wait. Its later steps run on the {@link #scheduler}. */
    public Ticket send(TestRequest request) {
        Ticket ticket = engine.admit(request.on(scheduler));
        scheduler.runDue();
        return ticket;
    }

    public Ticket forward(Ticket ticket, TestRequest request) {
        engine.readmit(ticket, request.on(scheduler));
        scheduler.runDue();
        return ticket;
    }

    /** Decides a request that cannot wait for a place, a turn or a permit. It blocks until the store has answered. */
    public Ticket decide(RequestView request) {
        return decided(engine.admit(request));
    }

    public Ticket forecast(RequestView request) {
        return decided(engine.forecast(request));
    }

    private static Ticket decided(Ticket ticket) {
        if (ticket.pending() != null) {
            ticket.pending().orTimeout(30, TimeUnit.SECONDS).join();
        }
        return ticket;
    }

    /** The request must pass. It stays in flight. */
    public Ticket admit(RequestView request) {
        Ticket ticket = decide(request);
        assertThat(ticket.reason()).isNull();
        return ticket;
    }

    /** The request must be refused. */
    public Rejection refusal(RequestView request) {
        Ticket ticket = decide(request);
        assertThat(ticket.isRefused()).as("refused").isTrue();
        return ticket.findings().rejection();
    }

    /** How many are admitted. They stay in flight. */
    public int passes(RequestView request, int requests) {
        return (int) IntStream.range(0, requests)
                .filter(i -> decide(request).isAdmitted())
                .count();
    }

    /** Takes an admitted request to its upstream, and then to its end. */
    public Ticket serve(Ticket ticket, Receipt receipt) {
        ticket.onTry();
        ticket.onServed();
        ticket.watch(receipt);
        Stream.of(Milestone.values()).forEach(ticket::reach);
        scheduler.runDue();
        return ticket;
    }

    /** As when its client leaves. */
    public void end(Ticket ticket) {
        ticket.end();
        scheduler.runDue();
    }

    public ActivePolicy policy(String name) {
        return engine.policy(name).orElseThrow();
    }

    /** The permits that the policy has given out for the service {@code orders}. */
    public int inFlight(String policy) {
        return policy(policy).limiterFor("orders").inFlight();
    }

    /** The caller's balance in the first window of the policy's first rule. */
    public KeyStanding.Balance balance(String policy, Caller caller) {
        return policy(policy).keys().of(caller, 1).get(0).standing().windows().get(0);
    }

    /** The caller's count in the policy's first quota. */
    public long used(String policy, Caller caller) {
        ActiveQuota quota = policy(policy).quotas().get(0);
        return quota.store().read(quota.termsOf(caller)).join().used();
    }

    public void assertNothingIsHeld() {
        assertThat(faults).isEmpty();
        assertThat(state.held()).isEqualTo(new EngineState.Held(0, 0, 0));
        assertThat(scheduler.pending()).as("timers").isZero();
        for (ActivePolicy policy : engine.policies()) {
            assertThat(policy.state().waiting)
                    .as("waiting under %s", policy.name())
                    .hasValue(0);
            assertThat(policy.limiterSnapshots().values())
                    .as("limiters of %s", policy.name())
                    .allMatch(limiter -> limiter.inFlight() == 0 && limiter.waiting() == 0);
        }
    }
}
