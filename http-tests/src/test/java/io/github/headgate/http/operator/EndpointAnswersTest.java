package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.OperatorGateways.act;
import static io.github.headgate.http.operator.OperatorGateways.fromAddress;
import static io.github.headgate.http.operator.OperatorGateways.limit;
import static io.github.headgate.http.operator.OperatorGateways.policy;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Logs;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The endpoint says what it did, or why not. */
@ExtendWith(BlockingCallCheck.class)
class EndpointAnswersTest {

    private static final Gateway GATEWAY = LocalGateway.GATEWAY;

    @BeforeEach
    void reset() {
        Upstreams.reset();
        Time.pass(Duration.ofDays(31));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            p/pin           | {'factor': 0.1, 'address': '192.0.2.7'}                  | overrides/boost
            p/dry-run       | {'consumer': 'acme'}                                     | every client
            p/dry-run       | {'key': '192.0.2.7'}                                     | no field 'key'
            p/dry-run       | {'duraton': '1m'}                                        | Did you mean 'duration'?
            p/dry-run       | {'subject': 'other'}                                     | no field 'subject'
            p/dry-run       | {'duration': '10'}                                       | with a unit
            p/dry-run       | {'duration': '1M'}                                       | with a unit
            p/dry-run       | {'duration': ['1m']}                                     | one value
            p/dry-run       | {'fleet': true}                                          | needs Redis
            p/dry-run       | {'fleet': 'all'}                                         | true or false
            p/dry-run       | [1                                                       | one JSON object
            p/pin           | {'factor': 'half'}                                       | above 0
            p/pin           | {'factor': 'NaN'}                                        | above 0
            p/reset         | {'route': 'ordrs', 'address': '192.0.2.7'}               | Did you mean 'orders'?
            p/reset         | {'key': 'a', 'address': '192.0.2.7'}                     | either
            reports/explain | {'adress': '192.0.2.7'}                                  | Did you mean 'address'?
            reports/explain | {'address': '192.0.2.0/24'}                              | an IP address
            overrides/ban   | {'address': '127.0.0.1', 'duration': '1h'}               | Give a reason
            overrides/ban   | {'address': '127.0.0.1', 'reason': 'x'}                  | Give a duration
            overrides/ban   | {'address': '127.0.0.1', 'duration': '31d'}              | at most 30d
            overrides/ban   | {'address': '127.0.0.1/33', 'duration': '0s'}            | CIDR
            overrides/ban   | {'address': 'localhost', 'duration': '0s'}               | CIDR
            overrides/ban   | {'address': '127.0.0.1', 'consumer': 'acme'}             | either
            overrides/ban   | {'consumer': 'acme-key', 'duration': '1h', 'reason': 'x'} | its consumer's name, acme
            overrides/ban   | {'consumer': 'acme', 'factor': 2}                        | no field 'factor'
            overrides/boost | {'consumer': 'acme', 'duration': '1h', 'reason': 'x'}    | Give a factor
            """)
    void aBadRequestChangesNothingAndGetsItsReason(String action, String body, String reason) {
        GATEWAY.run(policy(limit("ip", 1, "1h")));

        Reply reply = act(GATEWAY, action, body);

        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.json("message").toString()).contains(reason);
        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
    }

    @ParameterizedTest
    @CsvSource({
        "explain?route=ordrs, Did you mean",
        "explain?adress=192.0.2.7, Did you mean",
        "explain?port=x, a number",
        "usage?at=soon, a date",
        "usage?quota=cals, No quota has this name",
        "customers?next=x, a number of rows"
    })
    void soDoesABadQuestion(String report, String reason) {
        assertThat(GATEWAY.endpoint("/reports/" + report).json("message").toString())
                .contains(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            p/reset       | {'address': '192.0.2.7'}                     | counts by ip
            p/reset       | {'key': 'secret'}                            | no key of that name
            p/pin         | {'duration': '0s'}                           | not pinned
            p/dry-run     | {'duration': '0s'}                           | no operator has
            dry/dry-run   | {'duration': '0s'}                           | by its configuration
            dry/dry-run   | {}                                           | by its configuration
            dry/pin       | {'factor': 0.5}                              | has none
            overrides/ban | {'address': '192.0.2.7', 'duration': '0s'}   | there is no ban
            """)
    void anActThatChangesNothingSaysWhyAndIsNotLogged(String action, String body, String why) {
        GATEWAY.run(policy(limit("ip", 1, "1h"), "policies.dry.dry-run: true"));
        try (Logs logs = new Logs()) {
            Reply reply = act(GATEWAY, action, body);

            assertThat(reply.json("changed")).isEqualTo(false);
            assertThat(reply.json("done").toString())
                    .startsWith("nothing changed")
                    .contains(why)
                    .doesNotContain("secret");
            assertThat(logs.with("an operator")).isEmpty();
        }
    }

    @Test
    void theLoggerOfRefusalsHasTheIdAndNoCredential() {
        GATEWAY.run(policy(limit("consumer, 'header:X-API-Key'", 1, "1h")));
        GATEWAY.get("/a", OperatorGateways.ACME);
        try (Logs logs = new Logs("io.github.headgate.refusals", Level.DEBUG)) {
            String id = "id=" + GATEWAY.get("/a", OperatorGateways.ACME).json("id");
            logs.awaitLine(id);

            assertThat(logs.with(id).get(0))
                    .contains("cause=over_rate policy=p", "consumer=acme")
                    .doesNotContain("acme-key");
        }
    }

    @Test
    void aResetSaysSoIfTheClientIsStillRefused() {
        GATEWAY.run(policy(
                limit("ip", 1, "1h"), "policies.other: {" + limit("ip", 1, "1d") + "}", "routes.a.policies: [other]"));
        GATEWAY.get("/a");

        assertThat(act(GATEWAY, "p/reset", "{'address': '127.0.0.1'}").json("warning"))
                .isEqualTo("This client gets 429 on route a for another 1 day: it is over the rate limit of other.");
    }

    @Test
    void aResetOfAClientLeavesTheBudgetsThatARouteShares() {
        GATEWAY.run(policy(limit("route", 1, "1h")));
        GATEWAY.get("/a");

        assertThat(act(GATEWAY, "p/reset", "{'address': '127.0.0.1'}").json("changed"))
                .isEqualTo(false);
        assertThat(act(GATEWAY, "p/reset", "{'route': 'a'}").json("changed")).isEqualTo(true);
    }

    @Test
    void aPreviewSaysWhomItWouldAffectAndDoesNothing() {
        GATEWAY.run(policy(limit("ip", 5, "1h")));
        GATEWAY.get("/a", fromAddress("203.0.113.9"));

        assertThat(act(
                                GATEWAY,
                                "overrides/ban",
                                "{'address': '203.0.113.0/24', 'duration': '90m', 'reason': 'x', 'preview': true}")
                        .json("affects"))
                .isEqualTo(
                        "Every request from 203.0.113.0/24 gets 403 for 1 h 30 min, on every route, on this instance."
                                + " The range holds 256 clients. Among the busiest lately: 203.0.113.9.");
        assertThat(act(GATEWAY, "p/reset", "{'key': '203.0.113.9', 'preview': true}")
                        .json("changed"))
                .isEqualTo(false);
        assertThat(GATEWAY.get("/a", fromAddress("203.0.113.9")).header("X-RateLimit-Remaining"))
                .isEqualTo("3");
    }

    @ParameterizedTest
    @CsvSource({
        "Origin, https://evil.example, 403",
        "Origin, null, 403",
        "Sec-Fetch-Site, same-site, 403",
        "Sec-Fetch-Site, same-origin, 200",
        "Origin, https://admin.example, 200"
    })
    void onlyThePagesOwnSiteOrOneThatTheActuatorNamesMayAct(String header, String value, int status) {
        GATEWAY.run(policy(limit("ip", 1, "1h")));

        assertThat(act(GATEWAY, "p/dry-run", "{}", header, value).status()).isEqualTo(status);
        assertThat(GATEWAY.endpoint("/p").json("dryRun")).isEqualTo(status == 200);
    }

    @Test
    void anOperatorsDryRunNeverTightens() {
        GATEWAY.run(policy(
                limit("ip", 1, "1h"),
                "policies.gold: {replaces: [p], " + limit("consumer", 2, "1h") + "}",
                "consumers.acme.policies: [gold]"));

        act(GATEWAY, "gold/dry-run", "{}");

        assertThat(GATEWAY.statuses(4, "/a", OperatorGateways.ACME)).containsOnly(200);
    }

    @Test
    void aDryRunIsCountedSinceItWasRetunedOrBegan() {
        GATEWAY.run(policy("dry-run: true, " + limit("ip", 2, "1h")));
        GATEWAY.statuses(6, "/a");
        GATEWAY.reloadHeadgate(policy("dry-run: true, " + limit("ip", 2, "1h"), "max-keys: 5000"));
        assertThat(trial()).containsExactly(0, 6, 4);

        GATEWAY.reloadHeadgate(policy("dry-run: true, " + limit("ip", 100_000, "1h")));
        GATEWAY.statuses(3, "/a");
        Time.pass(Duration.ofSeconds(5));
        assertThat(trial()).containsExactly(5, 3, 0);
        assertThat(GATEWAY.endpoint("/reports/dry-run").each("p/keys", "key")).isEmpty();

        GATEWAY.run(policy(limit("ip", 4, "1h")));
        GATEWAY.statuses(5, "/a");
        act(GATEWAY, "p/dry-run", "{}");
        GATEWAY.statuses(2, "/a");
        assertThat(trial()).containsExactly(0, 2, 2);
        assertThat(List.of(GATEWAY.figure("keys/0/refused"), GATEWAY.figure("keys/0/wouldRefuse")))
                .containsExactly(3.0, 2.0);
    }

    private static List<Object> trial() {
        Reply report = GATEWAY.endpoint("/reports/dry-run");
        return Stream.of("seconds", "requests", "wouldReject")
                .map(field -> report.json("p/" + field))
                .toList();
    }

    @Test
    void aPastedKeyFindsItsConsumerAndIsNotRepeated() {
        GATEWAY.run(policy(limit("consumer, 'header:X-API-Key'", 1, "1h")));
        GATEWAY.get("/a", OperatorGateways.ACME);

        Reply reply = act(GATEWAY, "reports/explain", "{'request': 'GET /a/1\\nX-API-Key: acme-key'}");

        assertThat(List.of(reply.json("consumer"), reply.json("route"), reply.json("outcome/status")))
                .containsExactly("acme", "a", 429);
        assertThat(reply.body()).doesNotContain("acme-key");
    }
}
