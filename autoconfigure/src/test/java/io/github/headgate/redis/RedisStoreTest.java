package io.github.headgate.redis;

import static io.github.headgate.core.rate.Rules.byIp;
import static io.github.headgate.core.rate.Rules.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.policy.Window;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.RateLimitEngine;
import io.github.headgate.core.rate.Terms;
import io.github.headgate.core.rate.TestCaller;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisSentinel;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The store on real clocks: its format, its round trips, and what it does when Redis changes under it. */
class RedisStoreTest {
    private static final Caller CLIENT = TestCaller.at("192.0.2.7");

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    private RedisStore storeOn(LettuceConnectionFactory factory) {
        started.<AutoCloseable>add(factory::destroy);
        return started.add(Stores.opened(new RedisStore(() -> factory)));
    }

    private RateLimitEngine engineOn(RedisServer server, Policy policy) {
        return Stores.engine(storeOn(Stores.connectionTo(server)), Ticker.system(), null, policy);
    }

    private static Evaluation evaluate(RateLimitEngine engine, Caller caller) {
        return engine.evaluateShared(List.of("p"), caller, Terms.PLAIN)
                .toCompletableFuture()
                .join();
    }

    private static long passes(RateLimitEngine engine, int requests) {
        return IntStream.range(0, requests)
                .filter(i -> evaluate(engine, CLIENT) instanceof Evaluation.Admitted)
                .count();
    }

    /** A later release must still pass this, or migrate such keys. */
    @Test
    void readsAndWritesFormatOne() {
        RedisServer server = started.add(new RedisServer());
        String stamp = server.cli("TIME").lines().findFirst().orElseThrow() + "000000";
        server.cli("SET", Stores.keyOf(CLIENT), stamp + " 3600000000000 5 5 3", "PX", "2160000");

        assertThat(passes(engineOn(server, byIp("p", perHour(5))), 5)).isEqualTo(2);
        assertThat(server.cli("GET", Stores.keyOf(CLIENT))).matches("\\d{16} 3600000000000 5 5 4\\.9\\d+");
        assertThat(Long.parseLong(server.cli("PTTL", Stores.keyOf(CLIENT)))).isBetween(3_500_000L, 3_600_000L);
    }

    @Test
    void aClientKnownToBeRefusedCostsNoRoundTrip() {
        RedisServer server = started.add(new RedisServer());
        RateLimitEngine engine = engineOn(server, byIp("p", perHour(5)));

        assertThat(passes(engine, 2000)).isEqualTo(5);
        assertThat(server.scriptCalls()).isLessThan(100);
    }

    @Test
    void leasesSaveRoundTripsAndNeverRaiseTheTotal() {
        RedisServer server = started.add(new RedisServer());
        Policy policy = byIp("p", new Window(1, Duration.ofHours(1), 4000));
        RateLimitEngine one = engineOn(server, policy);
        RateLimitEngine other = engineOn(server, policy);

        long passed = passes(one, 700) + passes(other, 700);
        assertThat(server.scriptCalls()).isLessThan(700);
        // What a lease did not use comes back when it ends.
        await().until(() ->
                Double.parseDouble(server.cli("GET", Stores.keyOf(CLIENT)).split(" ", -1)[4]) <= 1400);
        passed += passes(one, 1500) + passes(other, 1500);

        assertThat(passed).isBetween(4000L - 80, 4000L);
    }

    @Test
    void outlivesAScriptFlush() {
        RedisServer server = started.add(new RedisServer());
        RateLimitEngine engine = engineOn(server, byIp("p", perHour(5)));
        passes(engine, 2);

        server.cli("SCRIPT", "FLUSH");

        assertThat(passes(engine, 5)).isEqualTo(3);
    }

    @Test
    void aRelapseEndsOnlyAfterEightAnswersInARow() {
        RedisServer server = started.add(new RedisServer());
        RedisStore store = storeOn(Stores.connectionTo(server));
        store.calls.breaker.open(new TimeoutException());
        await().until(store::isReachable);
        long beats = server.calls("zadd");

        store.calls.breaker.open(new TimeoutException());

        await().until(store::isReachable);
        assertThat(server.calls("zadd") - beats).isGreaterThanOrEqualTo(7); // One may have been under way.
    }

    @Test
    void followsSentinelToTheNewMaster() {
        RedisSentinel servers = started.add(RedisSentinel.start());
        RedisStore store = storeOn(Stores.started(new LettuceConnectionFactory(
                new RedisSentinelConfiguration("main", Set.of(servers.sentinel().address())))));
        RateLimitEngine engine = Stores.engine(store, Ticker.system(), null, byIp("p", perHour(5)));
        passes(engine, 2);
        await().until(() -> servers.replica().cli("GET", Stores.keyOf(CLIENT)).matches(".* 1\\.9\\d+"));

        servers.master().kill();
        await().until(() -> !store.isReachable());
        await().atMost(Duration.ofSeconds(60)).until(store::isReachable);

        assertThat(passes(engine, 5)).isEqualTo(3);
    }

    /** Lettuce logs a stack trace when a failed attempt outlives the event loop that made it. */
    @Test
    void keepsItsEventLoopsThroughAnOutage() {
        RedisServer server = started.add(new RedisServer());
        Set<Thread> others = Thread.getAllStackTraces().keySet();
        RedisStore store = storeOn(Stores.connectionTo(server));
        List<Thread> loops = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !others.contains(thread) && thread.getName().matches("lettuce-.*EventLoop.*"))
                .toList();

        server.kill();
        await().until(() -> !store.isReachable());
        server.restart();
        await().until(store::isReachable);

        assertThat(loops).isNotEmpty().allMatch(Thread::isAlive);
    }

    @Test
    void servesEveryMasterOfAClusterFromTheFirstCall() {
        RedisCluster cluster = started.add(RedisCluster.start());
        for (int attempt = 0; attempt < 5; attempt++) {
            RedisStore store = storeOn(Stores.connectionTo(cluster));

            assertThat(store.status().problem()).isNull();
            assertAdmitsOnEveryMaster(store, cluster.nodes());
        }
    }

    @Test
    void followsAClusterToItsNewMaster() {
        RedisCluster cluster = started.add(RedisCluster.start());
        RedisServer master = cluster.nodes().get(0);
        RedisServer replica = started.add(cluster.replicaOf(master));
        RedisStore store = storeOn(Stores.connectionTo(cluster));

        master.kill();
        await().until(() -> !store.isReachable());
        replica.cli("CLUSTER", "FAILOVER", "TAKEOVER");
        await().atMost(Duration.ofSeconds(60)).until(store::isReachable);

        assertAdmitsOnEveryMaster(
                store, List.of(replica, cluster.nodes().get(1), cluster.nodes().get(2)));
    }

    private static void assertAdmitsOnEveryMaster(RedisStore store, List<RedisServer> masters) {
        masters.forEach(master -> master.cli("FLUSHALL"));
        RateLimitEngine engine = Stores.engine(store, Ticker.system(), null, byIp("p", perHour(5)));
        for (int client = 0; client < 30; client++) {
            assertThat(evaluate(engine, TestCaller.at("192.0.2." + client))).isInstanceOf(Evaluation.Admitted.class);
        }
        assertThat(masters)
                .noneMatch(master -> master.cli("KEYS", "headgate:v1:p:*").isEmpty());
    }

    @Test
    void signsInWithTheApplicationsPassword() {
        RedisServer server = started.add(new RedisServer("requirepass open-sesame"));
        RedisStandaloneConfiguration settings = new RedisStandaloneConfiguration("127.0.0.1", server.port());
        settings.setPassword("open-sesame");

        assertThat(storeOn(Stores.started(new LettuceConnectionFactory(settings)))
                        .isReachable())
                .isTrue();
        assertThat(storeOn(Stores.connectionTo(server)).status().problem()).contains("NOAUTH");
    }
}
