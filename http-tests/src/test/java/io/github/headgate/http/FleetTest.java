package io.github.headgate.http;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.testing.RedisCluster;
import io.github.headgate.testing.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two gateways on one Redis. The first has real clocks; the other's stand still, years away. */
@ExtendWith(BlockingCallCheck.class)
@Tag("slow")
class FleetTest {

    private static RedisServer redis;
    private static Gateway one;
    private static Gateway other;

    @BeforeAll
    static void start() {
        redis = new RedisServer();
        one = gateway("spring.data.redis.port: " + redis.port(), "");
        other = gateway("spring.data.redis.port: " + redis.port(), "", Time.class);
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable started :
                Stream.of(one, other, redis).filter(Objects::nonNull).toList()) {
            started.close();
        }
    }

    private static Gateway gateway(String connection, String policies, Class<?>... beans) {
        String routes = "spring.cloud.gateway.server.webflux.routes: [{id: any, uri: '" + Upstreams.mock()
                + "', predicates: ['Path=/**']}]\n";
        return Gateway.startWith(
                Gateway.Part.REDIS,
                routes + "management.endpoint.headgate.access: unrestricted\n" + connection,
                policies,
                beans);
    }

    private static String shared(String policy, String settings) {
        return "headgate: {store: redis, global-policies: [p], policies.p: {" + policy + "}, redis: {" + settings
                + "}}";
    }

    private static String hourly(int requests) {
        return "rate-limits: [{selectors: [ip], windows: [{requests: " + requests + ", per: 1h}]}]";
    }

    private static void runOnBoth(String policy, String settings) {
        Upstreams.reset();
        redis.cli("FLUSHALL");
        for (Gateway gateway : List.of(one, other)) {
            gateway.run(shared(policy, "timeout: 1s, " + settings));
        }
        awaitFleet();
    }

    private static void awaitFleet() {
        await().until(() -> redis.cli("ZCARD", "headgate:v1:{fleet}:instances").equals("2")
                && Stream.of(one, other)
                        .map(gateway -> gateway.endpoint(""))
                        .allMatch(
                                state -> state.json("redis/up").equals(true) && state.number("redis/instances") == 2));
    }

    @Test
    void f1InstancesShareAQuotaWhateverTheirClocksSay() {
        runOnBoth(SharedGateway.limit("ip", 4), "");

        assertThat(Stream.of(one, other, one, other, one, other)
                        .map(gateway -> gateway.get("/x"))
                        .map(reply -> reply.status() + " " + reply.header("X-RateLimit-Remaining")))
                .containsExactly("200 3", "200 2", "200 1", "200 0", "429 0", "429 0");
    }

    @Test
    void f2KeysArePrintableHoldNoCredentialAndExpire() {
        runOnBoth(SharedGateway.limit("'header:X-API-Key'", 2), "");
        one.get("/x", "X-API-Key", "hush hush");
        String key = redis.cli("KEYS", "headgate:v1:p:*");

        assertThat(key).matches("headgate:v1:p:[0-9a-f]{12}:\\{[0-9a-f]{64}}");
        assertThat(Long.parseLong(redis.cli("PTTL", key))).isBetween(1L, 30_000L);
    }

    @Test
    void f2AnInstanceStartedWithALargerQuotaKeepsWhatWasSpent() {
        runOnBoth(hourly(5), "");
        one.statuses(5, "/x");
        other.run(shared(hourly(10), "timeout: 1s"));

        assertThat(other.admitted(7, "/x")).isEqualTo(5);
    }

    @Test
    void aRefusalByRedisGivesThePermitBackAndSparesTheLocalRule() {
        runOnBoth(
                "concurrency.scope: policy, rate-limits: [{selectors: [ip], windows: [{requests: 1, per: 1h}]}, {selectors: [], store: local, windows: [{requests: 5, per: 1h}]}]",
                "");
        one.get("/x");

        assertThat(other.get("/x").status()).isEqualTo(429);
        assertThat(other.figure("concurrency/p/inFlight")).isZero();
        assertThat(other.endpoint("/p").each("keys", "remaining")).containsExactly(0, 5);
    }

    @Test
    void aBackoffReachesTheOtherInstance() {
        runOnBoth(hourly(100) + ", adaptive.origin-signals: [retry-after]", "");
        Upstreams.answer(aResponse().withStatus(503).withHeader("Retry-After", "30"));
        one.get("/x");

        await().until(() -> other.figure("factor") == 0.1);
        assertThat(other.figure("backoffSeconds")).isBetween(20.0, 30.0);
    }

    @Test
    void aResetReachesTheOtherInstance() {
        runOnBoth(hourly(1), "");
        assertThat(other.statuses(2, "/x")).containsExactly(200, 429);

        assertThat(one.post("/actuator/headgate/p/reset", "{\"address\": \"127.0.0.1\"}")
                        .json("reset"))
                .isEqualTo(1);
        await().until(() -> other.get("/x").status() == 200);
    }

    @ParameterizedTest
    @CsvSource({"local, 3, 429, 4", "allow, 8, 200, 7", "deny, 0, 503, 7"})
    void f3AnOutageFollowsOnFailureAndEndsByItself(String mode, int admitted, int lastStatus, int leftAfterwards) {
        runOnBoth(hourly(7), "on-failure: " + mode);
        try (Logs logs = new Logs()) {
            redis.kill();
            try {
                assertThat(one.admitted(8, "/x")).isEqualTo(admitted);
                assertThat(Objects.requireNonNullElse(
                                one.endpoint("/reports/explain?path=/x&address=127.0.0.1")
                                        .json("outcome/status"),
                                200))
                        .isEqualTo(lastStatus);
                assertThat(one.get("/x").status()).isEqualTo(lastStatus);
                await().until(() -> logs.with("Redis is unreachable").size() == 2);
                assertThat(one.context
                                .getBean(MeterRegistry.class)
                                .get("headgate.redis.up")
                                .gauge()
                                .value())
                        .isZero();
            } finally {
                redis.restart();
            }
            awaitFleet();

            assertThat(one.admitted(4, "/x") + other.admitted(4, "/x")).isEqualTo(leftAfterwards);
            assertThat(logs.with("Redis is")).hasSize(4);
        }
    }

    @Test
    void f3StartsWithRedisSilentAndMakesNoRequestWait() {
        try (RedisServer silent = new RedisServer()) {
            silent.freeze();
            try (Gateway gateway = gateway(
                    "spring.data.redis.port: " + silent.port(), shared(SharedGateway.limit("ip", 5), ""), Time.class)) {
                Upstreams.reset();

                assertThat(gateway.admitted(100, "/x")).isEqualTo(5);
                assertThat(gateway.endpoint("").number("redis/failures")).isZero();
                silent.thaw();
                await().until(() -> gateway.endpoint("").json("redis/up").equals(true));
            }
        }
    }

    @Test
    void enforcesRulesThatLieInDifferentSlotsOfACluster() throws IOException {
        String rules =
                "rate-limits: [{selectors: [ip], windows: [{requests: 2, per: 1h}]}, {selectors: [route], windows: [{requests: 3, per: 1h}]}]";
        try (RedisCluster cluster = RedisCluster.start();
                Gateway gateway = gateway(
                        "spring.data.redis.cluster.nodes: " + cluster.addresses(), shared(rules, "timeout: 5s"))) {
            Upstreams.reset();

            assertThat(gateway.statuses(3, "/x")).containsExactly(200, 200, 429);
            assertThat(Raw.get(gateway.port, "127.0.0.2", "/x")).isEqualTo(200);
            assertThat(Raw.get(gateway.port, "127.0.0.3", "/x")).isEqualTo(429);
            assertThat(cluster.nodes().stream()
                            .flatMap(node -> node.cli("KEYS", "headgate:v1:p:*").lines()))
                    .hasSize(3);
        }
    }
}
