package io.github.headgate.http.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Logs;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisServer;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringBootVersion;

/** What depends on Spring Boot's properties and on the version of Lettuce, and so runs on every Boot line. */
@ExtendWith(BlockingCallCheck.class)
@Tag("slow")
class RedisTopologyTest {

    private static Gateway gateway(String connection, String onFailure, int requests) {
        Upstreams.reset();
        return Gateway.startWith(
                Gateway.Part.REDIS,
                "spring.cloud.gateway.server.webflux.routes: [{id: any, uri: '%s', predicates: ['Path=/**']}]%n%s"
                        .formatted(Upstreams.mock(), connection),
                """
                headgate:
                  store: redis
                  redis: {timeout: 1s, on-failure: %s}
                  global-policies: [p]
                  policies.p.rate-limits: [{selectors: [ip], windows: [{requests: %d, per: 1h}]}]
                """.formatted(onFailure, requests));
    }

    @Test
    void f3WritesThatFailBesideWorkingHeartbeatsAreOneOutageWithRedissOwnError() {
        try (RedisServer redis = new RedisServer();
                Gateway gateway = gateway("spring.data.redis.port: " + redis.port(), "local", 20);
                Logs logs = new Logs()) {
            redis.cli("ACL", "SETUSER", "default", "-set");
            assertThat(Collections.frequency(gateway.statuses(25, "/x"), 200)).isEqualTo(20);
            long beats = redis.calls("zadd");
            await().until(() -> redis.calls("zadd") > beats + 3);

            assertThat(gateway.statuses(5, "/x")).containsOnly(429);
            assertThat(logs.with("Redis is")).singleElement().asString().containsPattern("can't run|no permissions");

            redis.cli("ACL", "SETUSER", "default", "+set");
            await().until(() -> !logs.with("Redis is reachable").isEmpty());
            assertThat(gateway.statuses(5, "/x")).containsOnly(429);
        }
    }

    @Test
    void followsASlotToANodeThatJoinedLater() {
        try (RedisCluster cluster = RedisCluster.start();
                Gateway gateway = gateway("spring.data.redis.cluster.nodes: " + cluster.addresses(), "deny", 500);
                RedisServer added = cluster.newMaster()) {
            assertThat(gateway.get("/x").header("X-RateLimit-Remaining")).isEqualTo("499");
            String key = cluster.nodes().stream()
                    .map(node -> node.cli("KEYS", "headgate:v1:p:*"))
                    .collect(Collectors.joining());

            RedisCluster.SlotMove move = cluster.beginMove(key, added);
            move.carry(List.of(key));
            assertThat(move.source().cli("GET", key)).startsWith("ASK");
            assertThat(gateway.statuses(3, "/x")).containsOnly(200);

            move.finish();
            assertThat(gateway.statuses(3, "/x")).containsOnly(200);
            assertThat(added.cli("GET", key)).matches(".* 500 500 6\\.\\d+");
        }
    }

    @Test
    void aClosedConnectionIsNoOutageAndARealOneIsLoggedInOneLine() {
        try (RedisServer redis = new RedisServer();
                Gateway gateway = gateway("spring.data.redis.port: " + redis.port(), "deny", 20);
                Logs logs = new Logs()) {
            for (int i = 0; i < 3; i++) {
                assertThat(redis.cli("CLIENT", "KILL", "TYPE", "normal")).isNotEqualTo("0");
                assertThat(gateway.statuses(3, "/x")).containsOnly(200);
            }
            assertThat(logs.with("Redis is")).isEmpty();

            redis.kill();
            await().until(() -> !logs.with("Redis is unreachable").isEmpty());
            assertThat(gateway.statuses(3, "/x")).containsOnly(503);
            assertThat(logs.with("Redis is")).hasSize(1);
            assertThat(logs.with("cannot be exchanged")).isEmpty();
        }
    }

    @Test
    void aRedisThatEvictsIsWarnedOfAndFreesNoKnownClient() {
        try (RedisServer redis = new RedisServer();
                Gateway gateway = gateway("spring.data.redis.port: " + redis.port(), "deny", 3);
                Logs logs = new Logs()) {
            // A new application context resets the logging, so the warning is caught at a later connect.
            redis.cli("CONFIG", "SET", "maxmemory", "1", "maxmemory-policy", "volatile-lru");
            await().until(() -> !logs.with("Redis is unreachable").isEmpty());
            redis.cli("CONFIG", "SET", "maxmemory", "10mb");
            await().until(() -> !logs.with("Redis evicts").isEmpty());
            assertThat(logs.with("Redis evicts")).singleElement().asString().contains("volatile-lru", "noeviction");

            assertThat(gateway.statuses(2, "/x")).containsOnly(200);
            redis.cli("FLUSHALL");
            assertThat(gateway.statuses(3, "/x")).containsExactly(200, 429, 429);
        }
    }

    @Test
    void usesTheMasterOfTheMasterReplicaNodes() {
        assumeFalse(SpringBootVersion.getVersion().startsWith("3."), "Spring Boot 3 has no such property");
        try (RedisServer master = new RedisServer("requirepass hush");
                RedisServer replica = new RedisServer("requirepass hush", "replicaof 127.0.0.1 " + master.port());
                Gateway gateway = gateway(
                        "spring.data.redis: {password: hush, masterreplica.nodes: ['%s', '%s']}"
                                .formatted(replica.address(), master.address()),
                        "deny",
                        2)) {
            assertThat(gateway.statuses(3, "/x")).containsExactly(200, 200, 429);
            assertThat(master.cli("-a", "hush", "KEYS", "*")).contains("headgate:v1:p:");
        }
    }
}
