package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.byIp;
import static io.github.headgate.internal.redis.Limits.perHour;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisSentinel;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The store on real clocks: its format, its round trips, and what it does when Redis changes under it. */
@Tag("slow")
class RedisStoreTest {
    private static final Client CLIENT = Client.at("192.0.2.7");

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    /** As a gateway has it: with leases, and at the real pace of heartbeats. */
    private Instance instanceOn(LettuceConnectionFactory factory, Policy policy) {
        Instance instance = started.add(new Instance(factory, new RedisStore(() -> factory), Ticker.system(), policy));
        instance.configure(Instance.PATIENT, RedisOptions.OnFailure.DENY);
        return instance;
    }

    private Instance instanceOn(LettuceConnectionFactory factory) {
        return instanceOn(factory, byIp("p", perHour(5)));
    }

    /** A later release must still pass this, or migrate such keys. */
    @Test
    void readsAndWritesFormatOne() {
        RedisServer server = started.add(new RedisServer());
        String stamp = server.cli("TIME").lines().findFirst().orElseThrow() + "000000";
        server.cli("SET", Stores.keyOf(CLIENT), stamp + " 3600000000000 5 5 3", "PX", "2160000");

        assertThat(instanceOn(Stores.connectionTo(server)).passes(CLIENT, 5)).isEqualTo(2);
        assertThat(server.cli("GET", Stores.keyOf(CLIENT))).matches("\\d{16} 3600000000000 5 5 4\\.9\\d+");
        assertThat(Long.parseLong(server.cli("PTTL", Stores.keyOf(CLIENT)))).isBetween(3_500_000L, 3_600_000L);
    }

    @Test
    void aClientKnownToBeRefusedCostsNoRoundTrip() {
        RedisServer server = started.add(new RedisServer());
        Instance instance = instanceOn(Stores.connectionTo(server));

        assertThat(instance.passes(CLIENT, 2000)).isEqualTo(5);
        assertThat(server.scriptCalls()).isLessThan(100);
    }

    @Test
    void leasesSaveRoundTripsAndNeverRaiseTheTotal() {
        RedisServer server = started.add(new RedisServer());
        Policy policy = byIp("p", new Window(1, Duration.ofHours(1), 4000));
        Instance one = instanceOn(Stores.connectionTo(server), policy);
        Instance other = instanceOn(Stores.connectionTo(server), policy);

        int passed = one.passes(CLIENT, 700) + other.passes(CLIENT, 700);
        assertThat(server.scriptCalls()).isLessThan(700);
        // What a lease did not use comes back when it ends.
        await().until(() ->
                Double.parseDouble(server.cli("GET", Stores.keyOf(CLIENT)).split(" ", -1)[4]) <= 1400);
        passed += one.passes(CLIENT, 1500) + other.passes(CLIENT, 1500);

        assertThat(passed).isBetween(4000 - 80, 4000);
    }

    @Test
    void outlivesAScriptFlush() {
        RedisServer server = started.add(new RedisServer());
        Instance instance = instanceOn(Stores.connectionTo(server));
        instance.passes(CLIENT, 2);

        server.cli("SCRIPT", "FLUSH");

        assertThat(instance.passes(CLIENT, 5)).isEqualTo(3);
    }

    @Test
    void aRelapseEndsOnlyAfterEightAnswersInARow() {
        RedisServer server = started.add(new RedisServer());
        Instance instance = instanceOn(Stores.connectionTo(server));
        instance.store.link.breaker.open(new TimeoutException());
        await().until(instance::isUp);
        long beats = server.calls("zadd");

        instance.store.link.breaker.open(new TimeoutException());

        await().until(instance::isUp);
        assertThat(server.calls("zadd") - beats).isGreaterThanOrEqualTo(7); // One may have been under way.
    }

    @Test
    void followsSentinelToTheNewMaster() {
        RedisSentinel servers = started.add(RedisSentinel.start());
        Instance instance = instanceOn(Stores.started(new LettuceConnectionFactory(
                new RedisSentinelConfiguration("main", Set.of(servers.sentinel().address())))));
        instance.passes(CLIENT, 2);
        await().until(() -> servers.replica().cli("GET", Stores.keyOf(CLIENT)).matches(".* 1\\.9\\d+"));

        servers.master().kill();
        await().until(() -> !instance.isUp());
        await().atMost(Duration.ofSeconds(60)).until(instance::isUp);

        assertThat(instance.passes(CLIENT, 5)).isEqualTo(3);
    }

    /** Lettuce logs a stack trace when a failed attempt outlives the event loop that made it. */
    @Test
    void keepsItsEventLoopsThroughAnOutage() {
        RedisServer server = started.add(new RedisServer());
        Set<Thread> others = Thread.getAllStackTraces().keySet();
        Instance instance = instanceOn(Stores.connectionTo(server));
        List<Thread> loops = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !others.contains(thread) && thread.getName().matches("lettuce-.*EventLoop.*"))
                .toList();

        server.kill();
        await().until(() -> !instance.isUp());
        server.restart();
        await().until(instance::isUp);

        assertThat(loops).isNotEmpty().allMatch(Thread::isAlive);
    }

    @Test
    void servesEveryMasterOfAClusterFromTheFirstCall() {
        RedisCluster cluster = started.add(RedisCluster.start());
        for (int attempt = 0; attempt < 5; attempt++) {
            Instance instance = instanceOn(Stores.connectionTo(cluster));

            assertThat(instance.store.status().problem()).isNull();
            assertAdmitsOnEveryMaster(instance, cluster.nodes());
        }
    }

    @Test
    void followsAClusterToItsNewMaster() {
        RedisCluster cluster = started.add(RedisCluster.start());
        RedisServer master = cluster.nodes().get(0);
        RedisServer replica = started.add(cluster.replicaOf(master));
        Instance instance = instanceOn(Stores.connectionTo(cluster));

        master.kill();
        await().until(() -> !instance.isUp());
        replica.cli("CLUSTER", "FAILOVER", "TAKEOVER");
        await().atMost(Duration.ofSeconds(60)).until(instance::isUp);

        assertAdmitsOnEveryMaster(
                instance,
                List.of(replica, cluster.nodes().get(1), cluster.nodes().get(2)));
    }

    private static void assertAdmitsOnEveryMaster(Instance instance, List<RedisServer> masters) {
        masters.forEach(master -> master.cli("FLUSHALL"));
        for (int client = 0; client < 30; client++) {
            assertThat(instance.passes(Client.at("192.0.2." + client), 1)).isOne();
        }
        assertThat(masters)
                .noneMatch(master -> master.cli("KEYS", "headgate:v1:p:*").isEmpty());
    }

    @Test
    void signsInWithTheApplicationsPassword() {
        RedisServer server = started.add(new RedisServer("requirepass open-sesame"));
        RedisStandaloneConfiguration settings = new RedisStandaloneConfiguration("127.0.0.1", server.port());
        settings.setPassword("open-sesame");

        assertThat(instanceOn(Stores.started(new LettuceConnectionFactory(settings)))
                        .isUp())
                .isTrue();
        assertThat(instanceOn(Stores.connectionTo(server)).store.status().problem())
                .contains("NOAUTH");
    }
}
