package io.github.headgate.redis;

import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.remote.StoreExtensions;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.redis.BudgetScript.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The shared store on Redis. No call waits longer than the timeout, and none waits at all while the breaker is open. */
public final class RedisStore extends Facade<StoreExtensions> implements RemoteStore, AutoCloseable {

    private static final Duration LEASE_LIFE = Duration.ofSeconds(1);
    private static final Duration BEAT_PERIOD = Duration.ofMillis(250);

    final GuardedCalls calls;
    final FleetHeartbeat fleet;
    final BudgetScript budget;
    private final Supplier<LettuceConnectionFactory> application;
    private final RedisFleet operators;
    private final Duration leaseLife;
    private final Duration beatPeriod;
    private volatile @Nullable ConnectionMonitor monitor;

    /** Takes the application's settings and threads, but connects by itself, and only once it is opened. */
    public RedisStore(Supplier<LettuceConnectionFactory> application) {
        this(application, LuaScript.load("budget.lua"), LEASE_LIFE, BEAT_PERIOD);
    }

    RedisStore(
            Supplier<LettuceConnectionFactory> application, LuaScript budget, Duration leaseLife, Duration beatPeriod) {
        this(application, budget, leaseLife, beatPeriod, new RedisExtensions(new GuardedCalls(), new FleetHeartbeat()));
    }

    private RedisStore(
            Supplier<LettuceConnectionFactory> application,
            LuaScript budget,
            Duration leaseLife,
            Duration beatPeriod,
            RedisExtensions extensions) {
        super(extensions);
        this.calls = extensions.calls();
        this.fleet = extensions.heartbeat();
        this.operators = extensions.fleet();
        this.application = application;
        this.budget = new BudgetScript(budget, calls.roundTrips);
        this.leaseLife = leaseLife;
        this.beatPeriod = beatPeriod;
    }

    @Override
    public synchronized void open(RedisOptions fresh, Listener listener) {
        calls.follow(fresh);
        if (monitor == null) {
            // Asked for here, so that an application without Lettuce fails at once and not as an endless outage.
            ConnectionMonitor started = new ConnectionMonitor(application.get(), this, listener);
            calls.timer.start();
            started.start(beatPeriod);
            monitor = started;
        }
    }

    @Override
    public synchronized void close() {
        operators.close();
        ConnectionMonitor running = monitor;
        monitor = null;
        if (running != null) {
            running.close();
        }
        calls.breaker.open(new IllegalStateException("The store is closed"));
        calls.timer.stop();
    }

    @Override
    public RedisOptions options() {
        return calls.options();
    }

    @Override
    public @Nullable Status status() {
        return monitor == null
                ? null
                : new Status(instances(), calls.roundTrips.sum(), calls.failures.sum(), calls.breaker.problem());
    }

    @Override
    public boolean isReachable() {
        return calls.breaker.sender() != null;
    }

    @Override
    public int instances() {
        return fleet.instances();
    }

    @Override
    public CompletionStage<List<Answer>> spend(List<Claim> claims) {
        String namespace = calls.namespace();
        List<Entry> request = new ArrayList<>(claims.size());
        for (Claim claim : claims) {
            request.add(Entry.spend(namespace, claim, Entry.plainRoom(claim.rule())));
        }
        return calls.send(request);
    }

    @Override
    public CompletionStage<List<Answer>> adjust(List<Claim> claims) {
        return calls.send(claims.stream()
                .map(claim ->
                        Entry.adjust(calls.namespace() + claim.key(), claim.rule(), claim.amount(), claim.lease()))
                .toList());
    }

    @Override
    public CompletionStage<Boolean> forget(String policy, String key) {
        return calls.delete(calls.namespace() + key).thenApply(held -> {
            fleet.announceReset(policy);
            return held;
        });
    }

    @Override
    public void announceBackoff(String policy, String service, Duration wait) {
        fleet.announceBackoff(policy, service, wait);
    }

    @Override
    public Duration leaseLife() {
        return leaseLife;
    }

    @Override
    public void afterLease(Runnable task) {
        calls.timer.newTimeout(due -> task.run(), leaseLife.toNanos(), TimeUnit.NANOSECONDS);
    }
}
