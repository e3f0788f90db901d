package io.github.headgate.redis;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.RateLimitEngine;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.core.rate.Terms;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** One gateway's store and engine, with a policy named {@code p}. It beats fast, so that outages are short. */
final class Instance implements RemoteStore.Listener, AutoCloseable {
    static final Duration PATIENT = Duration.ofSeconds(5);
    private static final Duration BEAT = Duration.ofMillis(10);

    final RedisStore store;

    /** The first connection counts as one. */
    final AtomicInteger recoveries = new AtomicInteger();

    private final LettuceConnectionFactory factory;
    private final Ticker ticker;
    private volatile RateLimitEngine engine;

    Instance(LettuceConnectionFactory factory, Policy policy) {
        this(factory, LuaScript.load("budget.lua"), Ticker.system(), policy);
    }

    Instance(LettuceConnectionFactory factory, LuaScript budget, Ticker ticker, Policy policy) {
        this.factory = factory;
        this.ticker = ticker;
        store = new RedisStore(() -> factory, budget, Duration.ZERO, BEAT);
        load(policy);
        configure(PATIENT, RedisOptions.OnFailure.LOCAL);
    }

    void configure(Duration timeout, RedisOptions.OnFailure onFailure) {
        store.open(new RedisOptions("headgate", timeout, onFailure), this);
    }

    void load(Policy policy) {
        engine = Stores.engine(store, ticker, engine, policy);
    }

    CompletableFuture<Evaluation> send(Caller caller) {
        return engine.evaluateShared(List.of("p"), caller, Terms.PLAIN).toCompletableFuture();
    }

    int passes(Caller caller, int requests) {
        return (int) IntStream.range(0, requests)
                .filter(i -> send(caller).join() instanceof Evaluation.Admitted)
                .count();
    }

    @Override
    public void onBackoff(String policy, String service, Duration wait) {}

    @Override
    public void onReset(String policy) {}

    @Override
    public void onRecovery() {
        engine.budgets("p").dropMirrors();
        recoveries.incrementAndGet();
    }

    @Override
    public void close() {
        store.close();
        factory.destroy();
    }
}
