package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointTest extends SharedGateway {

    private static Reply steer(String action, String json) {
        return GATEWAY.post("/actuator/headgate/p/" + action, json);
    }

    @Test
    void showsCountsKeysAndMeters() {
        policy(
                limit("ip", 2) + ", adaptive.enabled: true, concurrency: {name: backend}",
                "services.mock.uris: ['" + Upstreams.mock() + "']");
        GATEWAY.statuses(3, "/a");
        Reply overview = GATEWAY.endpoint("");

        assertThat(overview.number("liveKeys")).isEqualTo(1);
        assertThat(Stream.of(
                                "dryRun",
                                "allowed",
                                "limited",
                                "shed",
                                "wouldReject",
                                "factor",
                                "backoffSeconds",
                                "concurrency/mock/limit")
                        .map(field -> overview.json("policies/p/" + field)))
                .containsExactly(false, 2, 1, 0, 0, 1.0, 0, 10);
        assertThat(Stream.of("key", "requests", "refused", "remaining", "retryAfterSeconds")
                        .map(field -> GATEWAY.endpoint("/p").json("keys/0/" + field)))
                .containsExactly("127.0.0.1", 3, 1, 0, 30);
        assertThat(GATEWAY.endpoint("/unknown").status()).isEqualTo(404);
        MeterRegistry meters = GATEWAY.context.getBean(MeterRegistry.class);
        assertThat(meters.get("headgate.requests")
                        .tags("policy", "p", "outcome", "limited")
                        .functionCounter()
                        .count())
                .isEqualTo(1);
        assertThat(meters.get("headgate.keys.live").tags("policy", "p").gauge().value())
                .isEqualTo(1);
        assertThat(meters.get("headgate.factor")
                        .tags("policy", "p", "service", "all")
                        .gauge()
                        .value())
                .isEqualTo(1);
        await().ignoreExceptions()
                .until(() -> meters.get("headgate.concurrency.limit")
                                .tags("name", "backend", "service", "mock")
                                .gauge()
                                .value()
                        == 10);
    }

    @Test
    void aBrowserGetsThePageAndOthersGetJson() {
        assertThat(GATEWAY.get("/actuator/headgate", "Accept", "text/html,application/xhtml+xml,*/*;q=0.8")
                        .body())
                .startsWith("<!doctype html>");
        assertThat(GATEWAY.get("/actuator/headgate", "Accept", "*/*").header("Content-Type"))
                .contains("json");
    }

    @Test
    void explainsARequestAndSpendsNothing() {
        policy(
                limit("ip", 5),
                "policies.gold: {replaces: [p], " + limit("credential", 9) + "}",
                "policies.writes: {when.methods: [POST], " + limit("ip", 1) + "}",
                "consumers.acme: {api-keys: [k1], policies: [gold]}",
                "routes.a.policies: [writes]");
        GATEWAY.get("/a", "X-API-Key", "k1");
        GATEWAY.endpoint("/reports/explain?route=a&consumer=acme");
        Reply reply = GATEWAY.endpoint("/reports/explain?route=a&consumer=acme&address=127.0.0.1");

        assertThat(reply.each("policies", "level")).containsExactly("consumer", "route", "global");
        assertThat(reply.each("policies", "status"))
                .containsExactly("applies", "its conditions do not hold", "replaced by another policy");
        assertThat(reply.json("policies/0/keys/0/remaining")).isEqualTo(8);
        assertThat(GATEWAY.endpoint("/reports/explain?route=a&method=post").each("policies", "applies"))
                .containsExactly(true, true);
        assertThat(GATEWAY.endpoint("/reports/explain?route=unknown").status()).isEqualTo(400);
        assertThat(GATEWAY.endpoint("/reports/explain?address=example.com").status())
                .isEqualTo(400);
    }

    @Test
    void reportsWhatADryRunWouldRefuse() {
        policy("dry-run: true, " + limit("route", 1));
        GATEWAY.statuses(3, "/a");
        GATEWAY.get("/b");
        Reply report = GATEWAY.endpoint("/reports/dry-run");

        assertThat(report.number("p/share")).isEqualTo(0.5);
        assertThat(report.each("p/keys", "key")).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"key\": \"127.0.0.1\"}", "{\"address\": \"127.0.0.1\"}"})
    void resetsAKeyAndLogsIt(String body) {
        policy(limit("ip", 1));
        GATEWAY.statuses(2, "/a");
        try (Logs logs = new Logs()) {
            assertThat(steer("reset", body).json("reset")).isEqualTo(1);

            assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
            logs.awaitLine("reset key 127.0.0.1");
        }
    }

    @Test
    void aPinnedFactorExpires() {
        policy(limit("ip", 10));
        steer("pin", "{\"factor\": 0.5, \"duration\": \"2m\"}");

        assertThat(GATEWAY.admitted(10, "/a")).isEqualTo(5);
        assertThat(GATEWAY.figure("pinnedSeconds")).isEqualTo(120);
        Time.pass(Duration.ofMinutes(2));
        assertThat(GATEWAY.admitted(11, "/a")).isEqualTo(10);
    }

    @Test
    void aSwitchToDryRunExpires() {
        policy(limit("ip", 1));
        steer("dry-run", "{\"duration\": \"10s\"}");

        assertThat(GATEWAY.statuses(3, "/a")).containsOnly(200);
        assertThat(GATEWAY.endpoint("/reports/history").json("changes/0/what"))
                .isEqualTo("an operator switched to a dry run for 10 s");
        Time.pass(Duration.ofSeconds(10));
        assertThat(GATEWAY.get("/a").status()).isEqualTo(429);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pin     | {"factor": 0}        | 400
            pin     | {}                   | 400
            dry-run | {"duration": "60"}   | 400
            dry-run | {"duration": "25h"}  | 400
            reset   | {}                   | 400
            explode | {}                   | 404
            """)
    void refusesABadOverride(String action, String body, int status) {
        policy(limit("ip", 1));

        assertThat(steer(action, body).status()).isEqualTo(status);
        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
    }
}
