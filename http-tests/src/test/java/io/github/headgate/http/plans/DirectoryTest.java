package io.github.headgate.http.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.client.WireMock;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import com.github.tomakehurst.wiremock.http.Fault;
import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Logs;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerProfile;
import io.github.headgate.spi.ConsumerResolver;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Mono;

@ExtendWith(BlockingCallCheck.class)
class DirectoryTest {

    private static final WireMockServer ACCOUNTS =
            new WireMockServer(WireMockConfiguration.options().dynamicPort().bindAddress("127.0.0.1"));

    private static final String PLANS = """
headgate:
  routes.any.policies: [members]
  usage.path: /quota
  consumers.staff.api-keys: [staff-key]
  policies:
    members.require-consumer: true
    free.quotas: [{name: calls, limit: 2, per: month}]
    paid.quotas: [{name: calls, limit: 5, per: month}]
    metered.quotas: [{name: spend, selectors: [group], limit: 5, per: month, charge: {money: true, cost-field: cost}}]
""";

    private static Gateway gateway;
    private String name;
    private String[] key;

    @BeforeAll
    static void start() {
        ACCOUNTS.start();
        PlanGateways.CLOCK.set("2027-02-10T00:00:00Z");
        gateway = PlanGateways.start(
                null,
                PLANS + "  directory: {url: 'http://127.0.0.1:" + ACCOUNTS.port()
                        + "/consumers?token=hush', headers: {Authorization: Bearer hush}}");
    }

    @AfterAll
    static void stop() {
        gateway.close();
        ACCOUNTS.stop();
    }

    @BeforeEach
    void newCustomer() {
        ACCOUNTS.resetAll();
        Upstreams.reset();
        name = "customer-" + PlanGateways.NANOS.get();
        key = new String[] {"X-API-Key", "key of " + name};
        passAMinute();
    }

    private static void passAMinute() {
        PlanGateways.NANOS.addAndGet(Duration.ofMinutes(1).toNanos());
    }

    private void answer(ResponseDefinitionBuilder response) {
        ACCOUNTS.stubFor(WireMock.get("/consumers?token=hush&key-sha256=" + Sha256.hex(key[1]))
                .withHeader("Authorization", WireMock.equalTo("Bearer hush"))
                .willReturn(response));
    }

    private void enrol(String fields) {
        answer(WireMock.ok("{\"name\": \"" + name + "\", " + fields + "}"));
    }

    @Test
    void aSignUpAnUpgradeAndARevokedKeyNeedNoEdit() {
        Reply stranger = gateway.get("/x", key);
        assertThat(stranger.status()).isEqualTo(401);
        assertThat(stranger.header("WWW-Authenticate")).isEqualTo("ApiKey header=\"X-API-Key\"");
        assertThat(stranger.header("Retry-After")).isEmpty();

        enrol("\"policies\": [\"free\"]");
        passAMinute();
        assertThat(gateway.statuses(3, "/x", key)).containsExactly(200, 200, 429);
        assertThat(ACCOUNTS.getAllServeEvents()).hasSize(2);

        enrol("\"policies\": [\"paid\"]");
        passAMinute();
        await().until(() -> gateway.get("/quota", key).number("quotas/0/limit") == 5);
        assertThat(gateway.admitted(5, "/x", key)).isEqualTo(3);

        answer(WireMock.notFound());
        passAMinute();
        await().until(() -> gateway.get("/x", key).status() == 401);
        assertThat(Upstreams.calls()).isEqualTo(5);
    }

    @Test
    void aLimitInMoneyIsAnAmountAndACreditNeverGoesPastAGroupThatIsNotKnownYet() {
        enrol("\"policies\": [\"metered\"], \"limits\": {\"spend\": 0.30000000000000004}");
        Supplier<Reply> credit = () -> gateway.post(
                "/actuator/headgate/overrides/credit",
                "{\"consumer\": \"" + name + "\", \"quota\": \"spend\", \"amount\": 7, \"reason\": \"r\"}");
        assertThat(credit.get().body()).contains("Give the group's name");

        assertThat(gateway.get("/x", key).header("X-Quota-Limit")).isEqualTo("0.30");
        assertThat(credit.get().number("limit")).isEqualTo(7.3);
    }

    @Test
    void aRequestWithNoKeyOrAKeyOfTheFileNeedsNoLookUp() {
        assertThat(gateway.get("/x").status()).isEqualTo(401);
        assertThat(gateway.get("/x", "Content-Type", "application/grpc").header("grpc-status"))
                .isEqualTo("16");
        assertThat(gateway.get("/x", "X-API-Key", "staff-key").status()).isEqualTo(200);
        assertThat(ACCOUNTS.getAllServeEvents()).isEmpty();
    }

    @Test
    void anAnswerCarriesAllThatTheFileCouldAndOperatorsSeeIt() {
        enrol("""
"policies": "free", "zone": "europe/berlin", "anchor": "2026-01-31", "limits": {"calls": "4", "other": null}, "scale": null, "email": "x\"""");

        assertThat(gateway.admitted(5, "/x", key)).isEqualTo(4);
        assertThat(gateway.get("/quota", key).json("quotas/0/resetsAt")).isEqualTo("2027-02-27T23:00:00Z");
        Reply explained = gateway.endpoint("/reports/explain?route=any&consumer=" + name);
        assertThat(explained.each("policies", "policy")).containsExactly("free", "members");
        assertThat(explained.number("policies/0/quotas/0/limit")).isEqualTo(4);
        assertThat(gateway.post("/actuator/headgate/free/reset", "{\"consumer\": \"" + name + "\"}")
                        .number("reset"))
                .isOne();
        assertThat(gateway.admitted(5, "/x", key)).isEqualTo(4);
        assertThat(gateway.get("/actuator/configprops/headgate").body())
                .contains("/consumers", "requireConsumer")
                .doesNotContain("hush");
    }

    static Stream<ResponseDefinitionBuilder> failures() {
        return Stream.of(
                WireMock.serverError(),
                WireMock.unauthorized(),
                WireMock.temporaryRedirect(Upstreams.mock()),
                WireMock.aResponse().withFault(Fault.CONNECTION_RESET_BY_PEER),
                WireMock.ok("{}").withFixedDelay(4000));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void whileTheDirectoryFailsKnownConsumersWorkAndOthersGet503OrCountAsNone(ResponseDefinitionBuilder failure) {
        enrol("\"policies\": [\"free\"]");
        gateway.get("/x", key);
        ACCOUNTS.stubFor(WireMock.any(WireMock.anyUrl()).willReturn(failure));
        passAMinute();
        String[] unseen = {"X-API-Key", "unseen by " + name};

        assertThat(gateway.statuses(2, "/x", key)).containsExactly(200, 429);
        Reply refused = gateway.get("/x", unseen);
        assertThat(refused.status()).isEqualTo(503);
        assertThat(refused.header("Retry-After")).isEqualTo("1");
        assertThat(gateway.get("/quota", unseen).status()).isEqualTo(503);
        assertThat(gateway.get("/live/x", unseen).status()).isEqualTo(200);
        assertThat(gateway.endpoint("").json("directory/up")).isEqualTo(false);
        assertThat(gateway.endpoint("").body()).doesNotContain("hush");
        assertThat(Upstreams.calls()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
<html>hush</html>                            | not a JSON object
[]                                           | not a JSON object
{"policies": []}                             | has no name
{"name": " "}                                | name must have
{"name": {"first": "a"}}                     | name must be text
{"name": "a", "policies": ["gold\\nINFO"]}    | unknown policy 'gold?INFO'
{"name": "a", "zone": "Mars"}                | zone must be a time zone
{"name": "a", "anchor": "31.1.2026"}         | anchor must be a date
{"name": "a", "limits": {"calls": 1.5}}      | limits must be
{"name": "a", "limits": {"calls": -1}}       | limits must be from 0
{"name": "a", "limits": 5}                   | limits must be an object
{"name": "a", "scale": 0}                    | scale must be from
""")
    void aMalformedAnswerIsCountedAndLoggedWithItsCause(String body, String cause) {
        String meter = "/actuator/metrics/headgate.directory.lookups?tag=outcome:malformed";
        double before = gateway.get(meter).number("measurements/0/value");
        answer(WireMock.okJson(body));
        try (Logs logs = new Logs()) {
            assertThat(gateway.get("/x", key).status()).isEqualTo(503);

            logs.awaitLine(cause);
            assertThat(logs.with("hush")).isEmpty();
            assertThat(gateway.get(meter).number("measurements/0/value")).isEqualTo(before + 1);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnBeans {

        @Bean
        ConsumerResolver byHeader() {
            return exchange ->
                    Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-User"));
        }
    }

    @Test
    void aPrincipalIsLookedUpByNameAndRefusedIfItIsUnknown() {
        ACCOUNTS.stubFor(WireMock.get("/?principal=a%2Bb%20%26c%40example.com")
                .willReturn(WireMock.okJson("{\"name\": 17, \"policies\": [\"free\"]}")));
        try (Gateway other = PlanGateways.start(
                null, PLANS + "  directory.url: http://127.0.0.1:" + ACCOUNTS.port(), OwnBeans.class)) {
            assertThat(other.admitted(3, "/x", "X-User", "a+b &c@example.com")).isEqualTo(2);
            assertThat(other.endpoint("/reports/usage").each("usage", "key")).containsExactly("17");
            assertThat(other.get("/x", "X-User", "someone").status()).isEqualTo(403);
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnDirectory {

        @Bean
        ConsumerDirectory accounts() {
            return digest -> {
                LockSupport.parkNanos(1_000_000); // As a JDBC call would.
                return Mono.just(ConsumerProfile.of("acme", "free"))
                        .filter(profile -> digest.equals(Sha256.hex("acme-key")));
            };
        }
    }

    @Test
    void aBeanTakesThePlaceOfTheUrlAndMayBlock() {
        try (Gateway other = PlanGateways.start(null, PLANS, OwnDirectory.class)) {
            assertThat(other.statuses(3, "/x", PlanGateways.ACME)).containsExactly(200, 200, 429);
            assertThat(other.get("/x", key).status()).isEqualTo(401);
        }
    }
}
