package io.github.headgate.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.quota.SharedUsage;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.Outage;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.Notes;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.fleet.StoredAnswers;
import io.lettuce.core.SetArgs;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The shared store on Redis. No call waits longer than the timeout, and none waits at all while the breaker is open. */
public final class RedisStore implements FleetStore, AutoCloseable {

    private static final Duration LEASE_LIFE = Duration.ofSeconds(1);
    private static final Duration BEAT_PERIOD = Duration.ofMillis(250);

    /** By then every instance has heard of the reset, or had an outage, and either way has dropped its mirror. */
    private static final Duration RESET_MARK_LIFE = Duration.ofSeconds(10);

    final RedisLink link;
    final Sender sender;
    final LossCheck losses;
    private final FleetHeartbeat heartbeat;
    private final RedisFleet fleet;
    private final Supplier<LettuceConnectionFactory> application;
    private final Duration leaseLife;
    private final Duration beatPeriod;
    private final List<Runnable> tickTasks = new CopyOnWriteArrayList<>();
    private volatile @Nullable ConnectionMonitor monitor;

    /** Takes the application's settings and threads, but connects by itself, and only once it is opened. */
    public RedisStore(Supplier<LettuceConnectionFactory> application) {
        this(application, LuaScript.load("exchange.lua"), LEASE_LIFE, BEAT_PERIOD);
    }

    RedisStore(
            Supplier<LettuceConnectionFactory> application,
            LuaScript exchange,
            Duration leaseLife,
            Duration beatPeriod) {
        this.link = new RedisLink(exchange);
        this.sender = new Sender(link);
        this.losses = new LossCheck(link, sender.journal);
        this.heartbeat = new FleetHeartbeat(link);
        this.fleet = new RedisFleet(link);
        this.application = application;
        this.leaseLife = leaseLife;
        this.beatPeriod = beatPeriod;
    }

    @Override
    public synchronized void open(RedisOptions options, Listener listener) {
        link.follow(options);
        if (monitor == null) {
            // Asked for here, so that an application without Lettuce fails at once and not as an endless outage.
            ConnectionMonitor started =
                    new ConnectionMonitor(application.get(), link, sender, heartbeat, losses, listener);
            link.timer.repeat(this::tick, TICK);
            started.start(beatPeriod);
            monitor = started;
        }
    }

    private void tick() {
        sender.tick();
        tickTasks.forEach(Runnable::run);
    }

    @Override
    public synchronized void close() {
        fleet.close();
        // The last requests' places would otherwise stay taken until they expire.
        sender.drain(sender::isIdle, link.options().timeout());
        disconnect();
        link.timer.close();
    }

    /** For good. Every call has heard how it ended once this returns. */
    synchronized void disconnect() {
        ConnectionMonitor running = monitor;
        monitor = null;
        if (running != null) {
            running.close();
        }
        link.breaker.open(new IllegalStateException("The store is closed"));
        sender.sendNow();
        sender.awaitAnswers();
    }

    @Override
    public @Nullable Status status() {
        return monitor == null
                ? null
                : new Status(
                        heartbeat.instances(),
                        link.calls.sum(),
                        link.failures.sum(),
                        link.breaker.problem(),
                        link.eviction.evictsBy());
    }

    @Override
    public Fleet fleet() {
        return fleet;
    }

    @Override
    public StoredAnswers storedAnswers() {
        return new RedisAnswers(link, StoredAnswers.MOST);
    }

    @Override
    public Notes notes() {
        return new RedisNotes(link);
    }

    @Override
    public LastingUsage lastingUsage(SharedUsage counts, Clock clock) {
        losses.restoreFrom(counts::knownRows);
        return new RedisUsage(counts, this, clock);
    }

    @Override
    public @Nullable Outage outage() {
        return link.breaker.connection() == null ? fallback() : null;
    }

    @Override
    public Outage fallback() {
        return new Outage(link.options().onFailure(), heartbeat.instances());
    }

    @Override
    public CompletableFuture<?> exchange(List<Operation> operations) {
        return sender.exchange(operations);
    }

    @Override
    public void post(Operation operation) {
        sender.post(operation);
    }

    @Override
    public void flush() {
        sender.flush();
    }

    @Override
    public CompletableFuture<Boolean> forget(String policy, String key) {
        RedisConnection connection = link.breaker.connection();
        if (connection == null) {
            return CompletableFuture.failedFuture(new IllegalStateException("Redis is unreachable"));
        }
        String name = link.names().budget(key);
        return link.retrying(
                        connection,
                        current -> refill(current, name),
                        link.options().timeout())
                .whenComplete((wasHeld, error) -> {
                    if (error != null) {
                        link.failed(error, Stream.of(name));
                    }
                })
                .thenApply(wasHeld -> {
                    heartbeat.announceReset(policy);
                    return wasHeld;
                });
    }

    /** Where keys may be evicted it leaves an empty value, or an instance would take the key for lost and restore it. */
    private CompletableFuture<Boolean> refill(RedisConnection connection, String name) {
        byte[] key = name.getBytes(UTF_8);
        return mayEvict()
                ? connection
                        .send(commands -> commands.setGet(key, new byte[0], SetArgs.Builder.px(RESET_MARK_LIFE)))
                        .thenApply(before -> before != null && before.length > 0)
                : connection.send(commands -> commands.del(key)).thenApply(deleted -> deleted > 0);
    }

    @Override
    public boolean mayEvict() {
        return link.eviction.mayEvict();
    }

    @Override
    public void announceBackoff(String policy, String service, Duration wait) {
        heartbeat.announceBackoff(policy, service, wait);
    }

    @Override
    public Duration leaseLife() {
        return leaseLife;
    }

    @Override
    public void schedule(Runnable task, Duration delay) {
        link.timer.schedule(task, delay.toNanos());
    }

    @Override
    public void onTick(Runnable task) {
        tickTasks.add(task);
    }
}
