package io.github.headgate.http.compatibility;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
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
            spring.cloud.gateway.server.webflux.routes:
              - {id: live, uri: "LIVE", predicates: ["Path=/live/**"]}
              - {id: any, uri: "UPSTREAM", predicates: ["Path=/{policy}/{item}"]}
            management.endpoint.headgate.access: unrestricted
            headgate:
              usage.path: /standing
              store: redis
              redis.timeout: 5s
              client.trusted-proxies: [127.0.0.1]
              consumers.acme.api-keys: [acme-key]
              global-policies: [everybody, address, consumer, selectors, windows, twins, cost, by-status, by-header,
                cookie, body, any-case, turns, tokens, field, quota, token-quota, places, steered]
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
                cookie: {when.paths: [/cookie/*], rate-limits: [{selectors: ["cookie:Session"], windows: [4/1h]}]}
                body: {when.paths: [/body/*], rate-limits: [{selectors: ["body:user.Email"], windows: [4/1h]}]}
                any-case:
                  when.paths: [/any-case/*]
                  rate-limits: [{selectors: ["body:user.Email", consumer], ignore-case: true, windows: [4/1h]}]
                turns: {when.paths: [/turns/*], rate-limits: [{selectors: [ip], max-wait: 1s, windows: [4/1h]}]}
                tokens:
                  when.paths: [/tokens/*]
                  rate-limits: [{selectors: [ip], charge.tokens: {input: 2, output: 0.5}, windows: [1000/30d]}]
                field:
                  when.paths: [/field/*]
                  rate-limits: [{selectors: [ip], charge.cost-field: usage.Credits, windows: [20/30d]}]
                quota: {when.paths: [/quota/*], quotas: [{name: calls, limit: 4, per: year}]}
                token-quota:
                  when.paths: [/token-quota/*]
                  quotas: [{name: tokens, limit: 800, per: year, charge.tokens: total}]
                places: {when.paths: [/places/*, /live/hold], in-flight: [{selectors: [ip], limit: 2}]}
                steered: {when.paths: [/steered/*], rate-limits: [{selectors: [ip], windows: [4/1h]}]}
            """;

    private static RedisServer redis;
    private static GatewayProcess released;
    private static GatewayProcess current;

    private static List<Path> releasedJars() {
        Path directory = Path.of(System.getProperty(RELEASE_JARS));
        return List.of(
                directory.resolve("headgate-core.jar"), directory.resolve("headgate-spring-boot-autoconfigure.jar"));
    }

    private static String settings() {
        return SETTINGS.replace("UPSTREAM", Upstreams.mock()).replace("LIVE", Upstreams.live());
    }

    @BeforeAll
    static void start() {
        List<Path> releasedJars = releasedJars();
        redis = new RedisServer();
        String settings = settings() + "spring.data.redis.port: " + redis.port();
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
        Upstreams.answer(aResponse()
                .withHeader("X-Cost", "5")
                .withBody("{\"usage\": {\"prompt_tokens\": 100, \"completion_tokens\": 100, \"Credits\": 5}}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "everybody",
                "address",
                "consumer",
                "selectors",
                "windows",
                "twins",
                "cost",
                "cookie",
                "body",
                "any-case",
                "turns"
            })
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

    @ParameterizedTest
    @ValueSource(strings = {"tokens", "field", "quota", "token-quota"})
    void eachReadsWhatTheOtherSettled(String policy) {
        for (GatewayProcess gateway : List.of(current, released, current, released)) {
            assertThat(request(gateway, policy).status()).isEqualTo(200);
            awaitNothingHeld();
        }

        await().untilAsserted(() -> assertThat(Stream.of(current, released)
                        .map(gateway -> request(gateway, policy).status()))
                .containsExactly(429, 429));
    }

    private static void awaitNothingHeld() {
        await().until(() -> redis.cli("KEYS", "headgate:holds-v1:*").isBlank());
    }

    @Test
    void eachCountsThePlacesOfTheOther() {
        List<CompletableFuture<Reply>> running = Stream.of(released, current)
                .map(gateway -> Gateway.begin(gateway.request("/live/hold")))
                .toList();
        Upstreams.awaitHeld(2);
        assertThat(Stream.of(released, current)
                        .map(gateway -> gateway.get("/places/1").status()))
                .containsExactly(429, 429);

        Upstreams.release();
        running.forEach(CompletableFuture::join);
        awaitNothingHeld();
        assertThat(Stream.of(released, current)
                        .map(gateway -> gateway.get("/places/1").status()))
                .containsExactly(200, 200);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachFollowsTheOverridesOfTheOther(boolean fromTheRelease) {
        GatewayProcess writer = fromTheRelease ? released : current;
        GatewayProcess reader = fromTheRelease ? current : released;
        AtomicInteger clients = new AtomicInteger(fromTheRelease ? 0 : 1000);
        Supplier<Reply> newcomer =
                () -> reader.get("/steered/1", "X-Forwarded-For", "2001:db8:" + clients.incrementAndGet() + "::1");
        Map<String, String> effects = Map.of(
                "overrides/ban {'address': '2001:db8::/32', 'reason': 'r'", "403  ",
                "overrides/boost {'address': '2001:db8::/32', 'factor': 2, 'reason': 'r'", "200 8 7",
                "steered/pin {'factor': 0.5, 'fleet': true", "200 4 1",
                "steered/dry-run {'fleet': true", "200  ");

        effects.forEach((action, effect) -> {
            act(writer, action + ", 'duration': '1h'}");
            await().untilAsserted(() ->
                    assertThat(figuresOf(newcomer.get())).as(action).isEqualTo(effect));
            act(writer, action + ", 'duration': '0s'}");
            await().untilAsserted(() ->
                    assertThat(figuresOf(newcomer.get())).as(action).isEqualTo("200 4 3"));
        });

        String client = fromTheRelease ? "192.0.2.1" : "192.0.2.2";
        await().until(() -> reader.get("/steered/1", "X-Forwarded-For", client).status() == 429);
        act(writer, "steered/reset {'address': '" + client + "'}");
        await().until(() -> reader.get("/steered/1", "X-Forwarded-For", client).status() == 200);
    }

    private static String figuresOf(Reply reply) {
        return reply.status() + " " + reply.header("X-RateLimit-Limit") + " " + reply.header("X-RateLimit-Remaining");
    }

    private static void act(GatewayProcess gateway, String action) {
        String[] words = action.replace('\'', '"').split(" ", 2);
        Reply reply = gateway.post("/actuator/headgate/" + words[0], words[1]);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
    }

    @Test
    void aUsageFileOfTheReleaseOpensWhole() {
        String local = settings().replace("store: redis", "usage.file: " + Programs.scratchFile("usage.db", ""));
        String report;
        try (GatewayProcess before = new GatewayProcess(releasedJars(), local)) {
            before.awaitRunning(releasedJars());
            Stream.of("quota", "quota", "quota", "token-quota").forEach(policy -> request(before, policy));
            report = before.get("/actuator/headgate/reports/usage", "Accept", "text/csv")
                    .body();
            before.stop();
        }

        try (GatewayProcess after = new GatewayProcess(GatewayProcess.loadedJars(), local)) {
            after.awaitRunning(GatewayProcess.loadedJars());
            assertThat(after.get("/actuator/headgate/reports/usage", "Accept", "text/csv")
                            .body()
                            .replaceAll("(?m)(,[^,\\r\\n]*){4}$", ""))
                    .isEqualTo(report)
                    .contains(",3,4", ",200,800");
            assertThat(Stream.of("quota", "quota")
                            .map(policy -> request(after, policy).status()))
                    .containsExactly(200, 429);
        }
    }

    @Test
    void theReleaseIsReplacedInItsFolderWhileItHoldsTheFile() {
        String local = settings().replace("store: redis", "usage.file: " + Programs.scratchFile("usage.db", ""));
        try (GatewayProcess before = new GatewayProcess(releasedJars(), local)) {
            before.awaitRunning(releasedJars());
            Stream.of("quota", "quota", "token-quota").forEach(policy -> request(before, policy));
            try (GatewayProcess after = new GatewayProcess(GatewayProcess.loadedJars(), local)) {
                after.awaitRunning(GatewayProcess.loadedJars());
                assertThat(request(after, "quota").header("X-Quota-Remaining")).isEqualTo("1");
                assertThat(request(before, "quota").status()).isEqualTo(200);
                await().until(() ->
                        after.get("/standing", "X-API-Key", "acme-key").body().contains("\"used\":4,"));
                assertThat(request(after, "quota").status()).isEqualTo(429);

                Stream.of(before, after).forEach(gateway -> request(gateway, "token-quota"));
                assertThat(before.get("/actuator/headgate").json("usage/up")).isEqualTo(true);
                before.stop();
                await().untilAsserted(
                                () -> assertThat(after.get("/actuator/headgate/reports/usage", "Accept", "text/csv")
                                                .body())
                                        .contains(",4,4", ",600,800"));
            }
        }
    }

    @Test
    void eachCountsTheOtherInTheFleet() {
        await().untilAsserted(() -> assertThat(Stream.of(released, current)
                        .map(gateway -> gateway.get("/actuator/headgate").json("redis/instances")))
                .containsExactly(2, 2));
    }

    /** The address is IPv6 and the parameter is not ASCII, since such values have the most ways to be spelled. */
    private static Reply request(GatewayProcess gateway, String policy) {
        return gateway.post(
                "/" + policy + "/Item-7?q=Caf%C3%A9",
                "{\"user\": {\"Email\": \"Ann@Example.com\"}}",
                "Cookie",
                "Session=Ab1",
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
