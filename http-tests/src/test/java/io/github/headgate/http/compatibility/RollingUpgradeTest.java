package io.github.headgate.http.compatibility;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gateway on the last release and one on this build share a Redis, as they do during an upgrade. */
@EnabledIfSystemProperty(
        named = RollingUpgradeTest.RELEASE_JARS,
        matches = ".+",
        disabledReason = "needs the release's jars; see CONTRIBUTING.md")
class RollingUpgradeTest {

    static final String RELEASE_JARS = "release.jars";

    /** Each policy applies to the path of its name, and lets four requests of one client pass. */
    private static final String SETTINGS = """
            spring.cloud.gateway.server.webflux.routes: [{id: any, uri: "UPSTREAM", predicates: ["Path=/{policy}/{item}"]}]
            headgate:
              store: redis
              redis.timeout: 5s
              client.trusted-proxies: [127.0.0.1]
              consumers.acme.api-keys: [acme-key]
              global-policies: [everybody, address, consumer, selectors, windows, twins, cost, by-status, by-header]
              policies:
                everybody:
                  when.paths: [/everybody/*]
                  rate-limits: [{selectors: [], windows: [{requests: 4, per: 1h}]}]
                address:
                  when.paths: [/address/*]
                  rate-limits: [{selectors: [ip], windows: [{requests: 4, per: 1h}]}]
                consumer:
                  when.paths: [/consumer/*]
                  rate-limits: [{selectors: [credential], windows: [{requests: 4, per: 1h}]}]
                selectors:
                  when.paths: [/selectors/*]
                  rate-limits:
                    - selectors: [route, service, method, "header:X-Tenant", "query:q", "path-variable:item", "claim:absent"]
                      windows: [{requests: 4, per: 1h}]
                windows:
                  when.paths: [/windows/*]
                  rate-limits:
                    - selectors: [ip]
                      windows: [{requests: 50, per: 1h}, {requests: 24, per: 1d, burst: 4}, {requests: 90, per: 30d}]
                twins:
                  when.paths: [/twins/*]
                  rate-limits:
                    - {selectors: [ip], windows: [{requests: 50, per: 1h}]}
                    - {selectors: [ip], windows: [{requests: 4, per: 1h}]}
                cost:
                  when.paths: [/cost/*]
                  rate-limits: [{selectors: [ip], cost: 3, windows: [{requests: 12, per: 1h}]}]
                by-status:
                  when.paths: [/by-status/*]
                  rate-limits: [{selectors: [ip], charge.statuses: [2xx, 401], windows: [{requests: 4, per: 1h}]}]
                by-header:
                  when.paths: [/by-header/*]
                  rate-limits: [{selectors: [ip], charge.cost-header: X-Cost, windows: [{requests: 20, per: 1h}]}]
            """;

    private static RedisServer redis;
    private static GatewayProcess released;
    private static GatewayProcess current;

    @BeforeAll
    static void start() {
        Path directory = Path.of(System.getProperty(RELEASE_JARS));
        List<Path> releasedJars = List.of(
                directory.resolve("headgate-core.jar"), directory.resolve("headgate-spring-boot-autoconfigure.jar"));
        redis = new RedisServer();
        String settings = SETTINGS.replace("UPSTREAM", Upstreams.mock()) + "spring.data.redis.port: " + redis.port();
        released = new GatewayProcess(releasedJars, settings);
        current = new GatewayProcess(GatewayProcess.loadedJars(), settings);
        released.awaitRunning(releasedJars);
        current.awaitRunning(GatewayProcess.loadedJars());
    }

    @AfterAll
    static void stop() throws Exception {
        Upstreams.reset();
        for (AutoCloseable started :
                Stream.of(released, current, redis).filter(Objects::nonNull).toList()) {
            started.close();
        }
    }

    @BeforeEach
    void answerWithACost() {
        Upstreams.answer(aResponse().withHeader("X-Cost", "5"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"everybody", "address", "consumer", "selectors", "windows", "twins", "cost"})
    void eachReadsWhatTheOtherSpent(String policy) {
        assertThat(Stream.of(released, current, released, current, released, current)
                        .map(gateway -> request(gateway, policy))
                        .map(reply -> reply.status() + " " + reply.header("X-RateLimit-Remaining")))
                .containsExactly("200 3", "200 2", "200 1", "200 0", "429 0", "429 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"by-status", "by-header"})
    void eachReadsWhatTheOtherCharged(String policy) {
        for (GatewayProcess gateway : List.of(current, released, current, released)) {
            List<String> before = storedBudgets(policy);
            assertThat(request(gateway, policy).status()).isEqualTo(200);
            await("the charge, which may follow the response")
                    .until(() -> !storedBudgets(policy).equals(before));
        }

        assertThat(Stream.of(current, released)
                        .map(gateway -> request(gateway, policy).status()))
                .containsExactly(429, 429);
    }

    @Test
    void eachCountsTheOtherInTheFleet() {
        await().untilAsserted(() -> assertThat(Stream.of(released, current)
                        .map(gateway -> gateway.get("/actuator/headgate").json("redis/instances")))
                .containsExactly(2, 2));
    }

    /** The address is IPv6 and the parameter is not ASCII, since such values have the most ways to be spelled. */
    private static Reply request(GatewayProcess gateway, String policy) {
        return gateway.get(
                "/" + policy + "/Item-7?q=Caf%C3%A9",
                "X-Forwarded-For",
                "2001:db8::7",
                "X-API-Key",
                "acme-key",
                "X-Tenant",
                "Blue Team");
    }

    private static List<String> storedBudgets(String policy) {
        return redis.cli("KEYS", "headgate:v1:" + policy + ":*")
                .lines()
                .map(key -> redis.cli("GET", key))
                .toList();
    }
}
