package io.github.headgate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.rate.SharedRule;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.testing.ManualClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** One gateway's store and engine. Unless it is given a store, it has no leases and beats fast, so that outages are short. */
final class Instance implements FleetStore.Listener, AutoCloseable {
    static final Duration PATIENT = Duration.ofSeconds(5);
    private static final Duration BEAT = Duration.ofMillis(10);

    final RedisStore store;
    final EngineState state;

    /** The first connection counts as one. */
    final AtomicInteger recoveries = new AtomicInteger();

    private final LettuceConnectionFactory factory;
    private final List<Throwable> faults = new CopyOnWriteArrayList<>();
    private volatile RateLimitEngine engine;

    Instance(LettuceConnectionFactory factory, Policy... policies) {
        this(factory, LuaScript.load("exchange.lua"), Ticker.system(), policies);
    }

    Instance(LettuceConnectionFactory factory, LuaScript exchange, Ticker ticker, Policy... policies) {
        this(factory, new RedisStore(() -> factory, exchange, Duration.ZERO, BEAT), ticker, policies);
    }

    Instance(LettuceConnectionFactory factory, RedisStore store, Ticker ticker, Policy... policies) {
        this.factory = factory;
        this.store = store;
        ManualClock clock = new ManualClock();
        clock.set("2027-01-15T12:00:00Z");
        state = new EngineState(ticker, clock, store, (terms, reached, from, to) -> {}, faults::add);
        load(policies);
        configure(PATIENT, RedisOptions.OnFailure.LOCAL);
    }

    /** It has no heartbeats after the start, so every script that Redis runs is for a request. */
    static Instance quiet(LettuceConnectionFactory factory, Policy... policies) {
        RedisStore store =
                new RedisStore(() -> factory, LuaScript.load("exchange.lua"), Duration.ZERO, Duration.ofHours(1));
        return new Instance(factory, store, Ticker.system(), policies);
    }

    void configure(Duration timeout, RedisOptions.OnFailure onFailure) {
        store.open(new RedisOptions("headgate", timeout, onFailure), this);
    }

    void load(Policy... policies) {
        engine = RateLimitEngine.compile(PolicySet.of(policies), state, engine);
    }

    /** Of the first in-flight limit of the policy {@code p}. */
    String placesName() {
        return engine.policy("p").orElseThrow().inFlight().get(0).name();
    }

    /** Of the policy {@code p}. */
    SharedRule firstRule() {
        return engine.policy("p").orElseThrow().rules().get(0).shared();
    }

    /** Of the policy {@code p}. */
    KeyInspector keys() {
        return engine.policy("p").orElseThrow().keys();
    }

    boolean isUp() {
        return store.outage() == null;
    }

    /** Completes with the decision. The ticket is the caller's to end. */
    CompletableFuture<Ticket> begin(Client client) {
        Ticket ticket = engine.admit(client);
        return ticket.pending() == null
                ? CompletableFuture.completedFuture(ticket)
                : ticket.pending().thenApply(decided -> ticket);
    }

    /** A whole request, which tells whether it was served. */
    CompletableFuture<Boolean> send(Client client) {
        return begin(client).thenApply(Instance::finish);
    }

    /** Goes through the steps of a response, as a gateway does. */
    static boolean finish(Ticket ticket) {
        boolean admitted = ticket.isAdmitted();
        if (admitted) {
            ticket.onTry();
            ticket.onServed();
            ticket.watch(() -> 200);
        }
        Stream.of(Milestone.values()).forEach(ticket::reach);
        return admitted;
    }

    int passes(Client client, int requests) {
        return (int)
                IntStream.range(0, requests).filter(i -> send(client).join()).count();
    }

    @Override
    public void onBackoff(String policy, String service, Duration wait) {}

    @Override
    public void onReset(String policy) {
        engine.policy(policy).ifPresent(active -> active.keys().dropMirrors());
    }

    @Override
    public void onRecovery() {
        engine.policies().forEach(policy -> policy.keys().dropMirrors());
        recoveries.incrementAndGet();
    }

    @Override
    public void close() {
        store.close();
        factory.destroy();
        assertThat(faults).isEmpty();
    }
}
