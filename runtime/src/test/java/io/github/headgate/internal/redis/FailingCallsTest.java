package io.github.headgate.internal.redis;

import static io.github.headgate.internal.redis.Limits.BY_IP;
import static io.github.headgate.internal.redis.Limits.byIp;
import static io.github.headgate.internal.redis.Limits.perHour;
import static io.github.headgate.internal.redis.Limits.places;
import static io.github.headgate.internal.redis.Limits.policy;
import static io.github.headgate.internal.redis.Limits.quota;
import static io.github.headgate.internal.redis.Limits.rate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The ways in which a call can fail while Redis is up. */
@Tag("slow")
class FailingCallsTest {
    private static final Client CLIENT = Client.at("192.0.2.7");
    private static final Policy TWENTY = byIp("p", perHour(20));

    @RegisterExtension
    final CloseAfterTest started = new CloseAfterTest();

    private Instance instanceOn(RedisServer server, Policy policy) {
        return started.add(new Instance(Stores.connectionTo(server), policy));
    }

    @ParameterizedTest
    @CsvSource({
        "ACL SETUSER default -set, ACL SETUSER default +set, can't run this command|no permissions",
        "ACL SETUSER default -get, ACL SETUSER default +get, can't run this command|no permissions",
        "ACL SETUSER default resetkeys ~*{fleet}* ~headgate:v1:probe*, ACL SETUSER default allkeys, NOPERM",
        "CONFIG SET maxmemory 1, CONFIG SET maxmemory 0, OOM",
        "CONFIG SET min-replicas-to-write 1, CONFIG SET min-replicas-to-write 0, NOREPLICAS"
    })
    void f3RefusedWritesAreOneOutage(String fault, String cure, String error) {
        RedisServer server = started.add(new RedisServer());

        assertOneOutage(
                instanceOn(server, TWENTY),
                () -> server.cli(fault.split(" ", -1)),
                () -> server.cli(cure.split(" ", -1)),
                error);
    }

    @Test
    void f3AMasterTurnedReplicaIsOneOutage() {
        RedisServer server = started.add(new RedisServer());
        RedisServer silentMaster = started.add(new RedisServer());
        silentMaster.freeze();

        assertOneOutage(
                instanceOn(server, TWENTY),
                () -> server.cli("REPLICAOF", "127.0.0.1", Integer.toString(silentMaster.port())),
                () -> server.cli("REPLICAOF", "NO", "ONE"),
                "READONLY");
    }

    @Test
    void f3SomebodysEndlessScriptIsOneOutage() {
        RedisServer server = started.add(new RedisServer("busy-reply-threshold 10"));

        assertOneOutage(
                instanceOn(server, TWENTY),
                () -> occupy(server, "BUSY", "EVAL", "while true do end", "0"),
                () -> server.cli("SCRIPT", "KILL"),
                "BUSY");
    }

    @Test
    void f3LoadingIsOneOutage() {
        RedisServer server = started.add(new RedisServer(
                "enable-debug-command yes",
                "rdbcompression no",
                "key-load-delay 5000",
                "loading-process-events-interval-bytes 1024"));
        server.cli("DEBUG", "POPULATE", "10000", "filler", "1024");

        assertOneOutage(
                instanceOn(server, TWENTY),
                () -> occupy(server, "LOADING", "DEBUG", "RELOAD"),
                () -> server.cli("CONFIG", "SET", "key-load-delay", "0"),
                "LOADING");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The command ends with the cure, or with the server.
    private static void occupy(RedisServer server, String error, String... command) {
        CompletableFuture.runAsync(() -> server.cli(command), task -> new Thread(task).start());
        await().until(() -> server.cli("GET", "any").contains(error));
    }

    @Test
    void f3OneFullShardIsOneOutage() {
        RedisCluster cluster = started.add(RedisCluster.start());
        Instance instance = started.add(new Instance(Stores.connectionTo(cluster), TWENTY));
        // The heartbeat's shard must be another, so that only budgets fail.
        RedisServer full = cluster.nodes().stream()
                .filter(node -> node.cli("GET", Stores.keyOf(CLIENT)).isEmpty())
                .findFirst()
                .orElseThrow();
        assertThat(full.cli("ZCARD", "headgate:v1:{fleet}:instances")).startsWith("MOVED");

        assertOneOutage(
                instance,
                () -> full.cli("CONFIG", "SET", "maxmemory", "1"),
                () -> full.cli("CONFIG", "SET", "maxmemory", "0"),
                "OOM");
    }

    /** The client gets its 20 in all: 5 before the fault, 15 during it, and none after. */
    private static void assertOneOutage(Instance instance, Runnable fault, Runnable cure, String error) {
        assertThat(instance.passes(CLIENT, 5)).isEqualTo(5);

        fault.run();
        assertThat(instance.passes(CLIENT, 30)).isEqualTo(15);
        long calls = instance.store.status().calls();
        await().until(() -> instance.store.status().calls() > calls + 20);
        assertThat(instance.store.status().problem()).containsPattern(error);
        assertThat(instance.recoveries).hasValue(1);

        cure.run();
        await().until(() -> instance.recoveries.get() == 2);
        assertThat(instance.passes(CLIENT, 30)).isZero();
    }

    @Test
    void f3EachWindowLearnsWhatTheOutageSpentAndSoDoTheOtherInstances() {
        RedisServer server = started.add(new RedisServer());
        Policy policy = byIp("p", new Window(1000, Duration.ofMillis(1)), perHour(20));
        Instance one = instanceOn(server, policy);
        server.cli("ACL", "SETUSER", "default", "-set");
        assertThat(one.passes(CLIENT, 12)).isEqualTo(12);
        server.cli("ACL", "SETUSER", "default", "+set");
        await().until(() -> one.recoveries.get() == 2);

        assertThat(one.passes(CLIENT, 1)).isOne();

        assertThat(server.cli("GET", Stores.keyOf(CLIENT))).matches("\\d+ 1000000 1000 1000 1 \\d+ 20 20 12\\.9\\d+");
        assertThat(instanceOn(server, policy).passes(CLIENT, 20)).isEqualTo(7);
    }

    @Test
    void aKeyThatHoldsAnythingElseIsReplacedAndNobodyElseNotices() {
        RedisServer server = started.add(new RedisServer());
        Instance instance = instanceOn(server, byIp("p", perHour(2)));
        instance.configure(Instance.PATIENT, RedisOptions.OnFailure.DENY);
        List<List<String>> writes = Stream.concat(
                        Stream.of(List.of("LPUSH", "x"), List.of("SADD", "x")),
                        Stream.of(
                                        "",
                                        "garbage",
                                        "17",
                                        "nan 3600000000000 2 2 1",
                                        "1 3600000000000 2 2 nan",
                                        "1 3600000000000 2 2 inf",
                                        "1 3600000000000 2 2 -5",
                                        "1 3600000000000 0 2 1",
                                        "1 0 0 0 0",
                                        "1 3600000000000 2 2 1 7:1:1;",
                                        "1 3600000000000 2 2 1 1:1:x;",
                                        "1" + " 1".repeat(9000))
                                .map(value -> List.of("SET", value)))
                .toList();

        for (int i = 0; i < writes.size(); i++) {
            Client caller = Client.at("198.51.100." + i);
            server.cli(writes.get(i).get(0), Stores.keyOf(caller), writes.get(i).get(1));

            assertThat(instance.passes(caller, 4)).as("%s", writes.get(i)).isEqualTo(2);
            assertThat(server.cli("GET", Stores.keyOf(caller))).matches("\\d{16} 3600000000000 2 2 1\\.9\\d+");
        }
        assertThat(instance.store.status().failures()).isZero();
    }

    @Test
    void theFleetsOwnKeysSurviveGarbageToo() {
        RedisServer server = started.add(new RedisServer());
        server.cli("SET", "headgate:v1:{fleet}:instances", "garbage");
        server.cli("ZADD", "headgate:v1:{fleet}:notices", "inf", "x", "3000000000000.5", "reset", "3e12", "backoff p");

        assertThat(instanceOn(server, TWENTY).store.status().problem()).isNull();
    }

    @Test
    void aShardedServiceBehindOneAddressHoldsRulesOfDifferentSlots() {
        RedisServer server = started.add(RedisCluster.node());
        server.cli("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
        await().until(() -> server.cli("CLUSTER", "INFO").contains("cluster_state:ok"));
        Instance instance = instanceOn(server, policy("p", rate(BY_IP, perHour(2)), rate(List.of(), perHour(5))));

        assertThat(IntStream.range(0, 4).map(i -> instance.passes(Client.at("192.0.2." + i), 3)))
                .containsExactly(2, 2, 1, 0);
        assertThat(instance.store.status().failures()).isZero();
    }

    @Test
    void findsTheMasterAmongItsReplicasAndFollowsAFailover() {
        RedisServer master = started.add(new RedisServer("requirepass hush"));
        RedisServer replica = started.add(
                new RedisServer("requirepass hush", "masterauth hush", "replicaof 127.0.0.1 " + master.port()));
        RedisStaticMasterReplicaConfiguration nodes =
                new RedisStaticMasterReplicaConfiguration("127.0.0.1", replica.port()).node("127.0.0.1", master.port());
        nodes.setPassword("hush");
        Instance instance = started.add(new Instance(Stores.started(new LettuceConnectionFactory(nodes)), TWENTY));
        assertThat(instance.store.status().problem()).isNull();
        instance.passes(CLIENT, 5);
        await().until(() ->
                replica.cli("-a", "hush", "GET", Stores.keyOf(CLIENT)).contains(" 20 20 4.9"));

        master.kill();
        replica.cli("-a", "hush", "REPLICAOF", "NO", "ONE");

        await().until(() -> replica.cli("-a", "hush", "CLIENT", "LIST").contains("cmd=eval") && instance.isUp());
        assertThat(instance.passes(CLIENT, 30)).isEqualTo(15);
    }

    @Test
    void findsANewMasterThatWasDownAtTheStart() {
        RedisServer first = started.add(new RedisServer());
        RedisServer second = started.add(new RedisServer());
        second.kill();
        RedisStaticMasterReplicaConfiguration nodes =
                new RedisStaticMasterReplicaConfiguration("127.0.0.1", first.port()).node("127.0.0.1", second.port());
        nodes.setDatabase(2);
        Instance instance = started.add(new Instance(Stores.started(new LettuceConnectionFactory(nodes)), TWENTY));
        assertThat(instance.isUp()).isTrue();

        first.kill();
        second.restart();

        await().until(() -> second.scriptCalls() > 0 && instance.isUp());
        assertThat(instance.passes(CLIENT, 1)).isOne();
        assertThat(second.cli("-n", "2", "EXISTS", Stores.keyOf(CLIENT))).isEqualTo("1");
    }

    @Test
    void theDocumentedAclIsEnough() throws IOException {
        String user = Pattern.compile("(?m)^user headgate .*")
                .matcher(Files.readString(Path.of("../docs/redis.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group();
        RedisServer server = started.add(new RedisServer(user));
        RedisStandaloneConfiguration settings = new RedisStandaloneConfiguration("127.0.0.1", server.port());
        settings.setUsername("headgate");
        settings.setPassword("PASSWORD");
        settings.setDatabase(1);
        Instance instance = started.add(new Instance(
                Stores.started(new LettuceConnectionFactory(settings)),
                policy("p", rate(BY_IP, perHour(20)), quota("calls", BY_IP, 100, null), places(BY_IP, 5))));
        instance.configure(Instance.PATIENT, RedisOptions.OnFailure.DENY);

        assertThat(instance.store.mayEvict()).isFalse();
        assertThat(instance.passes(CLIENT, 30)).isEqualTo(20);
        assertThat(instance.store.forget("p", Stores.keyOf(CLIENT).substring("headgate:v1:".length())))
                .succeedsWithin(Instance.PATIENT)
                .isEqualTo(true);
        await().until(() ->
                server.cli("-n", "1", "ZCARD", "headgate:v1:{fleet}:notices").equals("1"));
        assertThat(instance.store.status().failures()).isZero();
        assertThat(instance.recoveries).hasValue(1);
    }
}
