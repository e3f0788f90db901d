package io.github.headgate.http;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimitTest extends SharedGateway {

    private static final long NOW = Time.START.getEpochSecond();

    @Test
    void r7r8CountsDownAndThenRefusesWithAProblem() {
        policy(limit("ip", 3));
        List<Reply> replies = Stream.generate(() -> GATEWAY.get("/a")).limit(4).toList();

        assertThat(replies).extracting(Reply::status).containsExactly(200, 200, 200, 429);
        assertThat(replies)
                .extracting(reply -> reply.header("X-RateLimit-Limit"))
                .containsOnly("3");
        assertThat(replies)
                .extracting(reply -> reply.header("X-RateLimit-Remaining"))
                .containsExactly("2", "1", "0", "0");
        assertThat(replies)
                .extracting(reply -> Long.parseLong(reply.header("X-RateLimit-Reset")) - NOW)
                .containsExactly(21L, 41L, 61L, 21L);
        Reply refusal = replies.get(3);
        assertThat(refusal.header("Retry-After")).isEqualTo("20");
        assertThat(refusal.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(refusal.json("type")).isEqualTo("https://iana.org/assignments/http-problem-types#quota-exceeded");
        assertThat(refusal.json("violated-policies")).isEqualTo(List.of("p"));
        assertThat(Upstreams.calls()).isEqualTo(3);
        Time.pass(Duration.ofSeconds(20));
        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
    }

    @Test
    void r1AttachesAtFiveLevelsAndNamesTheMostSpecific() {
        GATEWAY.run("""
                headgate:
                  global-policies: [g]
                  listeners.main: {port: %d, policies: [l]}
                  services.mock: {uris: ["%s"], policies: [s]}
                  routes.a.policies: [r]
                  consumers.acme: {api-keys: [k1], policies: [c]}
                  policies: {g: {L}, l: {L}, s: {L}, r: {L}, c: {L}}
                """.formatted(GATEWAY.port, Upstreams.mock()).replace("L", limit("", 1)));

        assertThat(GATEWAY.get("/a", "X-API-Key", "k1").status()).isEqualTo(200);

        assertThat(GATEWAY.get("/a", "X-API-Key", "k1").json("violated-policies"))
                .isEqualTo(List.of("c", "r", "s", "l", "g"));
        assertThat(GATEWAY.get("/a").json("policy")).isEqualTo("r");
        assertThat(GATEWAY.get("/b").json("policy")).isEqualTo("s");
        assertThat(GATEWAY.get("/live/x").json("policy")).isEqualTo("l");
    }

    @Test
    void r1AListenerMayNameHosts() throws IOException {
        GATEWAY.run("headgate: {listeners.api: {hosts: [API.example.com], policies: [p]}, policies.p: {" + limit("", 1)
                + "}}");

        assertThat(Raw.get(GATEWAY.port, "127.0.0.1", "/a", "Host: api.example.com:8080"))
                .isEqualTo(200);
        assertThat(Raw.get(GATEWAY.port, "127.0.0.1", "/a", "Host: Api.Example.Com."))
                .isEqualTo(429);
        assertThat(Raw.get(GATEWAY.port, "127.0.0.1", "/a", "Host: www.example.com"))
                .isEqualTo(200);
    }

    @Test
    void r2APolicyAttachedTwiceHasOneBudgetAndSpendsOnce() {
        policy(limit("ip", 3), "routes.a.policies: [p, p]");

        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 200);
        assertThat(GATEWAY.statuses(2, "/b")).containsExactly(200, 429);
    }

    @Test
    void r3ChargesUnroutedRequestsAndControllersButNotTheActuatorOrPreflights() {
        policy(limit("ip, route", 2));

        assertThat(GATEWAY.get("/local").header("X-RateLimit-Remaining")).isEqualTo("1");
        assertThat(GATEWAY.statuses(2, "/missing")).containsExactly(404, 429);
        assertThat(GATEWAY.get("/local").status()).isEqualTo(429);
        assertThat(GATEWAY.statuses(3, "/actuator/health")).containsOnly(200);
        assertThat(GATEWAY.get("/actuator/missing").status()).isEqualTo(429);
        for (int i = 0; i < 3; i++) {
            HttpRequest.Builder preflight = GATEWAY.request(
                            "/a", "Origin", "https://app.example", "Access-Control-Request-Method", "GET")
                    .method("OPTIONS", HttpRequest.BodyPublishers.noBody());
            assertThat(Gateway.begin(preflight).join().status()).isEqualTo(200);
        }
        assertThat(GATEWAY.admitted(3, "/a")).isEqualTo(2);
    }

    @Test
    void r6AdmitsExactlyTheBudgetOfRacingRequests() {
        policy(limit("ip", 5));
        List<CompletableFuture<Reply>> racing = Stream.generate(() -> Gateway.begin(GATEWAY.request("/a")))
                .limit(12)
                .toList();

        assertThat(racing).filteredOn(reply -> reply.join().status() == 200).hasSize(5);
    }

    @Test
    void r7ReplacesAnUpstreamsHeadersOnlyUnderALiveRule() {
        Upstreams.answer(aResponse().withHeader("X-RateLimit-Limit", "999"));
        policy(limit("ip", 3));
        assertThat(GATEWAY.get("/a").header("X-RateLimit-Limit")).isEqualTo("3");

        GATEWAY.run("");
        assertThat(GATEWAY.get("/a").header("X-RateLimit-Limit")).isEqualTo("999");
    }

    @Test
    void r9ADryRunChangesNothingButIsCountedAndLoggedOnce() {
        policy("dry-run: true, " + limit("ip", 1));
        try (Logs logs = new Logs()) {
            assertThat(GATEWAY.statuses(3, "/a")).containsOnly(200);
            Reply reply = GATEWAY.get("/a");

            assertThat(reply.header("X-RateLimit-Limit")).isEmpty();
            assertThat(reply.header("X-Verdict")).isEqualTo("would-reject p");
            assertThat(GATEWAY.figure("wouldReject")).isEqualTo(3);
            logs.awaitLine("would have refused");
            assertThat(logs.with("would have refused")).hasSize(1);
        }
    }

    @Test
    void r14ChargesOnlyTheListedStatuses() {
        policy("rate-limits: [{selectors: [ip], windows: [{requests: 5, per: 1m}], charge.statuses: [401]}]");
        assertThat(GATEWAY.statuses(10, "/a")).containsOnly(200);

        Upstreams.answer(aResponse().withStatus(401));
        assertThat(GATEWAY.statuses(6, "/a")).containsExactly(401, 401, 401, 401, 401, 429);
    }

    @ParameterizedTest
    @CsvSource({"40, 3", "many, 4", "-5, 4", "1000000, 1"})
    void r14ChargesWhatTheUpstreamReportsOrElseTheCost(String reported, int passing) {
        policy(
                "rate-limits: [{selectors: [ip], cost: 25, windows: [{requests: 100, per: 1m, burst: 105}], charge.cost-header: X-Tokens}]");
        Upstreams.answer(aResponse().withHeader("X-Tokens", reported));

        assertThat(GATEWAY.admitted(6, "/a")).isEqualTo(passing);
    }

    @Test
    void r14ThreeReportsOfFortyUseUpAHundred() {
        policy("rate-limits: [{selectors: [ip], windows: [{requests: 100, per: 1m}], charge.cost-header: X-Tokens}]");
        Upstreams.answer(aResponse().withHeader("X-Tokens", "40"));

        assertThat(GATEWAY.get("/a").header("X-RateLimit-Remaining")).isEqualTo("60");
        assertThat(GATEWAY.statuses(3, "/a")).containsExactly(200, 200, 429);
    }

    @Test
    void ietfFieldsNameEachWindowAndKeepTheUpstreams() {
        Upstreams.answer(aResponse().withHeader("RateLimit", "\"origin\";r=7;t=1"));
        policy(
                "rate-limits: [{selectors: [ip], windows: [{requests: 10, per: 500ms}, {requests: 2, per: 1m}]}]",
                "response.headers: [ietf]");
        Reply reply = GATEWAY.get("/a");

        assertThat(reply.header("RateLimit-Policy")).isEqualTo("\"p.1\";q=20;w=1, \"p.2\";q=2;w=60");
        assertThat(reply.header("RateLimit")).isEqualTo("\"origin\";r=7;t=1, \"p.2\";r=1;t=30;a=1;w=30");
        assertThat(reply.header("X-RateLimit-Limit")).isEmpty();
    }

    @Test
    void theStatusAndTheHeadersCanBeChosen() {
        policy(limit("ip", 1), "response: {headers: [], limited-status: 420}");
        GATEWAY.get("/a");
        Reply refusal = GATEWAY.get("/a");

        assertThat(refusal.status()).isEqualTo(420);
        assertThat(refusal.header("Retry-After")).isEqualTo("60");
        assertThat(refusal.header("X-RateLimit-Limit")).isEmpty();
        assertThat(refusal.header("X-Verdict")).isEqualTo("limited p");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/a", "/missing"})
    void aScriptOnAnAllowedOriginCanReadARefusal(String path) {
        policy(limit("ip", 1));
        assertThat(GATEWAY.get("/a", "Origin", "https://app.example").header("Access-Control-Expose-Headers"))
                .contains("X-RateLimit-Remaining");
        Reply refusal = GATEWAY.get(path, "Origin", "https://app.example");

        assertThat(refusal.status()).isEqualTo(429);
        assertThat(refusal.header("Access-Control-Allow-Origin")).isEqualTo("https://app.example");
        assertThat(refusal.header("Access-Control-Expose-Headers")).contains("Retry-After");
        assertThat(GATEWAY.get(path, "Origin", "https://other.example").header("Access-Control-Allow-Origin"))
                .isEmpty();
    }

    @Test
    void g4AFaultLetsTheRequestThroughAndIsCounted() {
        policy(limit("credential", 1));
        double before = GATEWAY.endpoint("").number("errors");
        try (Logs logs = new Logs()) {
            assertThat(GATEWAY.statuses(2, "/a", "X-Sabotage", "on")).containsOnly(200);

            assertThat(GATEWAY.endpoint("").number("errors")).isEqualTo(before + 2);
            logs.awaitLine("Headgate failed");
        }
    }
}
