package io.github.headgate.http.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.client.WireMock;
import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.spi.QuotaEvent;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client and an operator see of quotas. It runs on both stores. */
@ExtendWith(BlockingCallCheck.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class QuotaCases {

    static final String[] ACME = PlanGateways.ACME;

    Gateway gateway;
    int year = 2030;

    abstract Gateway start();

    @BeforeAll
    void startGateway() {
        gateway = start();
    }

    @AfterAll
    void stopGateway() {
        if (gateway != null) {
            gateway.close();
        }
    }

    /** Usage outlives the policies, so each test has a year of its own. */
    @BeforeEach
    void nextYear() {
        year += 2;
        at("01-15T00:00:00Z");
        PlanGateways.NANOS.addAndGet(Duration.ofDays(1).toNanos());
        PlanGateways.EVENTS.clear();
        Upstreams.reset();
    }

    void at(String rest) {
        PlanGateways.CLOCK.set(year + "-" + rest);
    }

    private String epochSecond(String rest) {
        return Long.toString(Instant.parse(year + "-" + rest).getEpochSecond());
    }

    static String quota(int limit, String more) {
        return "quotas: [{name: calls, limit: " + limit + ", per: month, " + more + "}]";
    }

    static String yaml(String policy, String more) {
        return "headgate: {global-policies: [p], policies.p: {" + policy
                + "}, usage.path: /quota, consumers.acme.api-keys: [acme-key], " + more + "}";
    }

    double used() {
        return gateway.get("/quota", ACME).number("quotas/0/used");
    }

    private static List<String> standing(Reply reply) {
        return List.of(reply.header("X-Quota-Limit"), reply.header("X-Quota-Remaining"), reply.header("X-Quota-Reset"));
    }

    @Test
    void tenAMonthAdmitsTenAndSaysWhenItStartsAgain() {
        gateway.run(yaml(quota(10, "warn-at: [80%]"), ""));

        assertThat(standing(gateway.get("/x", ACME))).containsExactly("10", "9", epochSecond("02-01T00:00:00Z"));
        assertThat(gateway.admitted(18, "/x", ACME)).isEqualTo(9);
        Reply refused = gateway.get("/x", ACME);
        assertThat(refused.status()).isEqualTo(429);
        assertThat(standing(refused)).containsExactly("10", "0", epochSecond("02-01T00:00:00Z"));
        assertThat(refused.header("Retry-After")).isEqualTo(Long.toString(17 * 86_400));
        assertThat(refused.header("x-should-retry")).isEqualTo("false");
        assertThat(refused.json("detail")).isEqualTo("The request is over the quota of policy 'p'.");
        assertThat(Upstreams.calls()).isEqualTo(10);
        assertThat(gateway.figure("limited")).isEqualTo(10);
        await().untilAsserted(() -> assertThat(PlanGateways.EVENTS)
                .filteredOn(event -> event.from().toString().startsWith(year + "-"))
                .extracting(QuotaEvent::percent)
                .containsExactly(80, 100));
        at("02-01T00:00:00Z");
        assertThat(gateway.admitted(11, "/x", ACME)).isEqualTo(10);
    }

    @Test
    void aConsumersOwnZoneAnchorAndLimitHoldAndAnUpgradeKeepsWhatWasSpent() {
        String own =
                "consumers.acme.zone: Europe/Berlin, consumers.acme.anchor: 2026-01-31, consumers.acme.limits.calls: ";
        at("03-01T00:00:00Z");
        gateway.run(yaml(quota(1, ""), own + 3));
        assertThat(gateway.admitted(4, "/x", ACME)).isEqualTo(3);
        assertThat(gateway.admitted(2, "/x")).isOne();

        gateway.reload(yaml(quota(1, ""), own + 5));

        assertThat(gateway.admitted(4, "/x", ACME)).isEqualTo(2);
        assertThat(gateway.get("/quota", ACME).json("quotas/0/resetsAt"))
                .isEqualTo(LocalDate.of(year, 3, 31)
                        .atStartOfDay(ZoneId.of("Europe/Berlin"))
                        .toInstant()
                        .toString());
    }

    @Test
    void aRefusalByARateLimitSpendsNoQuotaAndTheOtherWayRound() {
        String rate = "rate-limits: [{selectors: [consumer, route], windows: [{requests: 3, per: 300d}]}], ";
        gateway.run(yaml(rate + quota(4, ""), ""));
        assertThat(gateway.admitted(9, "/x", ACME)).isEqualTo(3);
        assertThat(used()).isEqualTo(3);
        assertThat(gateway.admitted(9, "/live/x", ACME)).isOne();

        gateway.reload(yaml(rate + quota(100, ""), ""));
        assertThat(gateway.admitted(9, "/live/x", ACME)).isEqualTo(2);
    }

    @Test
    void aRequestThatIsShedOrThatTheRoutesOwnLimiterRefusesSpendsNoQuota() {
        gateway.run(yaml("concurrency: {algorithm: fixed, initial-limit: 1}, " + quota(2, ""), ""));
        CompletableFuture<Reply> held = Gateway.begin(gateway.request("/live/hold", ACME));
        Upstreams.awaitHeld(1);
        assertThat(gateway.statuses(3, "/live/x", ACME)).containsOnly(503);
        Upstreams.release();
        held.join();
        assertThat(gateway.statuses(3, "/own-limit", ACME)).containsOnly(429);

        assertThat(gateway.statuses(3, "/live/x", ACME)).containsExactly(200, 429, 429);
        assertThat(gateway.endpoint("/p").body()).doesNotContain("\"inFlight\":1");
    }

    @Test
    void aNameIsPaidOnceAndEachOfItsLimitsHolds() {
        gateway.run(yaml(quota(5, ""), "policies.marked: {" + quota(3, "") + "}"));

        assertThat(gateway.get("/inner", ACME).header("X-Quota-Remaining")).isEqualTo("4");
        assertThat(gateway.admitted(4, "/marked", ACME)).isEqualTo(2);
        assertThat(gateway.get("/marked", ACME).json("violated-policies")).isEqualTo(List.of("marked"));
        assertThat(gateway.admitted(4, "/x", ACME)).isEqualTo(2);
    }

    @Test
    void overageAndADryRunCountOnAndRefuseNothing() {
        gateway.run(yaml(quota(2, "overage: true"), ""));
        assertThat(gateway.admitted(3, "/x", ACME)).isEqualTo(3);
        assertThat(gateway.get("/x", ACME).header("X-Quota-Remaining")).isEqualTo("0");
        assertThat(used()).isEqualTo(4);

        gateway.run(yaml("dry-run: true, require-consumer: true, " + quota(5, ""), ""));
        assertThat(gateway.admitted(3, "/x", ACME)).isEqualTo(3);
        assertThat(gateway.get("/x").header("X-Quota-Limit")).isEmpty();
        Reply report = gateway.endpoint("/reports/dry-run");
        assertThat(report.number("p/wouldReject")).isEqualTo(3);
        assertThat(report.each("p/quotas", "key")).containsExactly("acme");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "charge.statuses: [401]"})
    void guessingKeysSpendsTheLimitOfTheAddressAndNothingThatOthersShare(String charge) {
        String policy = "g" + year;
        gateway.run("""
headgate: {global-policies: [%s], consumers.acme.api-keys: [acme-key], client.trusted-proxies: [127.0.0.1], policies.%1$s: {require-consumer: true,
  quotas: [{name: all, selectors: [], limit: 2, per: day}],
  rate-limits: [{selectors: [], windows: [{requests: 2, per: 300d}]}, {selectors: [ip], windows: [{requests: 3, per: 300d}], %s}]}}""".formatted(policy, charge));

        assertThat(gateway.statuses(5, "/x", "X-API-Key", "guess")).containsExactly(401, 401, 401, 429, 429);
        assertThat(gateway.get("/x", ACME).status()).isEqualTo(429);
        assertThat(gateway.admitted(3, "/x", "X-API-Key", "acme-key", "X-Forwarded-For", "192.0.2.1"))
                .isEqualTo(2);
    }

    @Test
    void aChargeIsSpentAfterTheResponse() {
        gateway.run(yaml(
                "quotas: [{name: credits, limit: 10, per: day, charge: {statuses: [2xx], cost-header: X-Cost}}]", ""));
        Upstreams.answer(WireMock.aResponse().withStatus(500));
        gateway.statuses(3, "/x", ACME);
        Upstreams.answer(WireMock.aResponse().withHeader("X-Cost", "6"));

        assertThat(gateway.get("/x", ACME).header("X-Quota-Remaining")).isEqualTo("4");
        assertThat(gateway.statuses(2, "/x", ACME)).containsExactly(200, 429);
        assertThat(used()).isEqualTo(12);
    }

    @Test
    void theFactorDoesNotScaleAQuota() {
        gateway.run(
                yaml("rate-limits: [{selectors: [ip], windows: [{requests: 1000, per: 1s}]}], " + quota(4, ""), ""));
        gateway.post("/actuator/headgate/p/pin", "{\"factor\": 0.1}");

        assertThat(gateway.admitted(6, "/x", ACME)).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({"2, 20", "0.5, 5", "0.3, 3", "1.55, 15", "100, 1000", "0.01, 1"})
    void scaleMultipliesAConsumersRateLimitsAndTheirBurst(String scale, int burst) {
        gateway.run(
                "headgate: {global-policies: [s%d], response.headers: [x-ratelimit, ietf], consumers.acme: {api-keys: [acme-key], scale: %s}, policies.s%1$d.rate-limits: [{selectors: [consumer], windows: [{requests: 10, per: 300d}]}]}"
                        .formatted(year, scale));
        Reply first = gateway.get("/x", ACME);

        assertThat(first.header("X-RateLimit-Limit")).isEqualTo(Integer.toString(burst));
        assertThat(first.header("X-RateLimit-Remaining")).isEqualTo(Integer.toString(burst - 1));
        assertThat(gateway.admitted(24, "/x", ACME)).isEqualTo(Math.min(24, burst - 1));
        assertThat(gateway.admitted(12, "/x")).isEqualTo(10);
    }

    @Test
    void callersReadTheirOwnStandingOnAnyRouteForNoQuotaButUnderTheirRateLimits() {
        gateway.run(yaml("when.paths: [/x], " + quota(2, ""), """
policies.marked.quotas: [{name: exports, limit: 7, per: year}, {name: all, selectors: [], limit: 9, per: year}],
policies.others: {when.consumers: [other], quotas: [{name: theirs, limit: 1, per: day}]}, routes.any.policies: [others],
consumers.acme.policies: [reads], policies.reads: {when.paths: [/quota], rate-limits: [{selectors: [consumer], store: local, windows: [{requests: 3, per: 1h}]}]}"""));
        gateway.statuses(3, "/x", ACME);

        Reply reply = gateway.get("/quota/", "X-API-Key", "acme-key", "Origin", "https://app.example");

        assertThat(reply.body()).isEqualTo("""
{"consumer":"acme","quotas":[{"name":"calls","limit":2,"used":2,"remaining":0,"resetsAt":"%d-02-01T00:00:00Z"},\
{"name":"exports","limit":7,"used":0,"remaining":7,"resetsAt":"%d-01-01T00:00:00Z"}]}""".formatted(year, year + 1));
        assertThat(reply.header("Cache-Control")).isEqualTo("no-store");
        assertThat(reply.header("Access-Control-Allow-Origin")).isEqualTo("https://app.example");
        assertThat(gateway.statuses(3, "/quota", ACME)).containsExactly(200, 200, 429);
        assertThat(gateway.get("/quota").json("consumer")).isNull();
        assertThat(gateway.get("/x", "Origin", "https://app.example").header("Access-Control-Expose-Headers"))
                .contains("X-Quota-Remaining");
        assertThat(Upstreams.calls()).isEqualTo(3);
    }

    @Test
    void operatorsExplainAndResetAQuota() {
        gateway.run(yaml(quota(3, ""), ""));
        gateway.statuses(4, "/x", ACME);

        assertThat(gateway.endpoint("/reports/explain?route=any&consumer=acme").number("policies/0/quotas/0/used"))
                .isEqualTo(3);
        assertThat(gateway.endpoint("/p").json("quotas/0/keys/0/key")).isEqualTo("acme");
        assertThat(gateway.get("/actuator/metrics/headgate.quota.refused?tag=quota:calls")
                        .number("measurements/0/value"))
                .isOne();
        for (String whom : List.of("consumer", "key")) {
            assertThat(gateway.post("/actuator/headgate/p/reset", "{\"" + whom + "\": \"acme\"}")
                            .number("reset"))
                    .isOne();
            assertThat(gateway.admitted(4, "/x", ACME)).isEqualTo(3);
        }
    }

    @Test
    void financeGetsTheReportAsJsonAndAsCsvInWhichNamesStayText() {
        gateway.run(yaml(
                quota(5, "selectors: ['header:X-Tenant']").replace("calls", "tenants"), "reveal: ['header:X-Tenant']"));
        for (String tenant : List.of("=SUM(A1)", "Smith, \"Jr\"", "plain", "plain")) {
            gateway.get("/x", "X-Tenant", tenant);
        }
        at("03-01T00:00:00Z");
        String path = "/actuator/headgate/reports/usage?at=" + year + "-01-31";
        String period = "," + year + "-01-01T00:00:00Z," + year + "-02-01T00:00:00Z,";

        Reply csv = gateway.get(path, "Accept", "text/csv");

        assertThat(csv.header("Content-Type")).startsWith("text/csv");
        assertThat(csv.body().split("\r\n"))
                .startsWith("quota,key,from,to,used,limit,per,zone,credited,complete")
                .containsExactlyInAnyOrder(
                        "quota,key,from,to,used,limit,per,zone,credited,complete",
                        "tenants,'=SUM(A1)" + period + "1,5,month,UTC,0,true",
                        "tenants,\"Smith, \"\"Jr\"\"\"" + period + "1,5,month,UTC,0,true",
                        "tenants,plain" + period + "2,5,month,UTC,0,true");
        assertThat(gateway.get(path, "Accept", "*/*").each("usage", "key"))
                .containsExactlyInAnyOrder("=SUM(A1)", "Smith, \"Jr\"", "plain");
        assertThat(gateway.endpoint("/reports/usage").body()).isEqualTo("{\"usage\":[],\"next\":null}");
        assertThat(Stream.of("at=31.1.2030", "at=%2B999999999-12-31", "next=x")
                        .map(query ->
                                gateway.endpoint("/reports/usage?" + query).status()))
                .containsOnly(400);
    }
}
