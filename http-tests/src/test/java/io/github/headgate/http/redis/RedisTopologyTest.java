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
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringBootVersion;

/** What depends on Spring Boot's properties and on the version of Lettuce, and so runs on every Boot line. */
@ExtendWith(BlockingCallCheck.class)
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
            RedisServer owner = cluster.nodes().stream()
                    .filter(node -> !node.cli("KEYS", "headgate:v1:p:*").isEmpty())
                    .findFirst()
                    .orElseThrow();
            String key = owner.cli("KEYS", "headgate:v1:p:*");
            String slot = owner.cli("CLUSTER", "KEYSLOT", key);
            String id = added.cli("CLUSTER", "MYID");

            added.cli("CLUSTER", "SETSLOT", slot, "IMPORTING", owner.cli("CLUSTER", "MYID"));
            owner.cli("CLUSTER", "SETSLOT", slot, "MIGRATING", id);
            assertThat(owner.cli("MIGRATE", "127.0.0.1", Integer.toString(added.port()), key, "0", "5000"))
                    .isEqualTo("OK");
            assertThat(owner.cli("GET", key)).startsWith("ASK");
            awaitService(gateway);

            added.cli("CLUSTER", "SETSLOT", slot, "NODE", id);
            cluster.nodes().forEach(node -> node.cli("CLUSTER", "SETSLOT", slot, "NODE", id));
            String before = added.cli("GET", key);
            awaitService(gateway);
            assertThat(added.cli("GET", key)).isNotEqualTo(before);
        }
    }

    private static void awaitService(Gateway gateway) {
        await().atMost(Duration.ofSeconds(5))
                .untilAsserted(() -> assertThat(gateway.statuses(3, "/x")).containsOnly(200));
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
