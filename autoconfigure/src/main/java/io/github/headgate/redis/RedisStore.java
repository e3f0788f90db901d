package io.github.headgate.redis;

import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.RemoteStore;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The shared store on Redis. No call waits longer than the timeout, and none waits at all while the breaker is open. */
public final class RedisStore implements RemoteStore, AutoCloseable {

    private static final String FORMAT = "v1";
    private static final Duration LEASE_LIFE = Duration.ofSeconds(1);
    private static final long TICK_MILLIS = 5;

    final CircuitBreaker breaker = new CircuitBreaker();
    final FleetHeartbeat fleet = new FleetHeartbeat();
    private final Supplier<LettuceConnectionFactory> application;
    private final LuaScript budget;
    private final Duration leaseLife;
    private final LongAdder calls = new LongAdder();
    private final LongAdder failures = new LongAdder();

    // A wheel takes no lock, and Lettuce's own ticks too slowly for a timeout of a tenth of a second.
    private final HashedWheelTimer timer = new HashedWheelTimer(
            new DefaultThreadFactory("headgate-redis-timer", true), TICK_MILLIS, TimeUnit.MILLISECONDS);

    private volatile RedisOptions options = RedisOptions.DEFAULTS;
    private volatile @Nullable ConnectionMonitor monitor;

    /** Takes the application's settings and threads, but connects by itself, and only once it is opened. */
    public RedisStore(Supplier<LettuceConnectionFactory> application) {
        this(application, LuaScript.load("budget.lua"), LEASE_LIFE);
    }

    RedisStore(Supplier<LettuceConnectionFactory> application, LuaScript budget, Duration leaseLife) {
        this.application = application;
        this.budget = budget;
        this.leaseLife = leaseLife;
    }

    @Override
    public synchronized void open(RedisOptions fresh, Listener listener) {
        options = fresh;
        if (monitor == null) {
            timer.start();
            ConnectionMonitor started = new ConnectionMonitor(application, this, listener);
            started.start();
            monitor = started;
        }
    }

    @Override
    public synchronized void close() {
        ConnectionMonitor running = monitor;
        monitor = null;
        if (running != null) {
            running.close();
        }
        breaker.open(new IllegalStateException("The store is closed"));
        timer.stop();
    }

    @Override
    public RedisOptions options() {
        return options;
    }

    @Override
    public @Nullable Status status() {
        return monitor == null ? null : new Status(instances(), calls.sum(), failures.sum(), breaker.problem());
    }

    @Override
    public boolean isReachable() {
        return breaker.connection() != null;
    }

    @Override
    public int instances() {
        return fleet.instances();
    }

    @Override
    public CompletionStage<List<Answer>> spend(List<Claim> claims) {
        return guarded(connection -> send(connection, "spend", claims));
    }

    @Override
    public CompletionStage<List<Answer>> adjust(List<Claim> claims) {
        return guarded(connection -> send(connection, "adjust", claims));
    }

    @Override
    public CompletionStage<Boolean> forget(String policy, String key) {
        return guarded(connection -> {
            calls.increment();
            return connection.commands().del(namespace() + key).thenApply(deleted -> {
                fleet.announceReset(policy);
                return deleted > 0;
            });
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
        timer.newTimeout(due -> task.run(), leaseLife.toNanos(), TimeUnit.NANOSECONDS);
    }

    void beat(RedisConnection connection, Duration timeout, Listener listener)
            throws InterruptedException, ExecutionException, TimeoutException {
        calls.increment();
        fleet.beat(connection, namespace(), timeout, listener);
    }

    /** Reads a key that nobody writes, so that no request pays for loading the script. */
    CompletableFuture<?> warmUp(RedisConnection connection) {
        RateRule any = RateRule.of(List.of(), new Window(1, LEASE_LIFE));
        return send(connection, "adjust", List.of(new Claim("{warm-up}", any, 0, 0, false)));
    }

    private CompletableFuture<List<Answer>> send(RedisConnection connection, String verb, List<Claim> claims) {
        BudgetScriptCall call = new BudgetScriptCall(budget, connection, namespace(), verb);
        Collection<List<Integer>> groups = call.groups(claims);
        calls.add(groups.size());
        return call.send(claims, groups);
    }

    private <T> CompletionStage<T> guarded(Function<RedisConnection, CompletionStage<T>> call) {
        RedisConnection connection = breaker.connection();
        if (connection == null) {
            return CompletableFuture.failedFuture(new IllegalStateException("Redis is unreachable"));
        }
        CompletableFuture<T> result =
                CompletableFuture.completedFuture(connection).thenCompose(call);
        Timeout timeout = timer.newTimeout(
                due -> result.completeExceptionally(new TimeoutException()),
                options.timeout().toNanos(),
                TimeUnit.NANOSECONDS);
        return result.whenComplete((value, failure) -> {
            timeout.cancel();
            if (failure == null) {
                breaker.succeeded();
            } else {
                failures.increment();
                breaker.failed(failure);
            }
        });
    }

    private String namespace() {
        return options.keyPrefix() + ":" + FORMAT + ":";
    }
}
