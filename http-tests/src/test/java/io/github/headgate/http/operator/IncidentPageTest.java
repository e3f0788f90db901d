package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.OperatorGateways.act;
import static io.github.headgate.http.operator.OperatorGateways.fromAddress;
import static io.github.headgate.http.operator.OperatorGateways.limit;
import static io.github.headgate.http.operator.OperatorGateways.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.client.WireMock;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The page during an incident on one instance. It leaves screenshots in {@code target}. */
@Tag("slow")
class IncidentPageTest extends PageCases {

    private static final Gateway GATEWAY = LocalGateway.GATEWAY;
    private static final String LONG_NAME =
            "a-policy-whose-name-goes-on-and-on_".repeat(3).substring(0, 84).replace('-', '_');

    @BeforeEach
    void reset() {
        Upstreams.reset();
        Time.pass(Duration.ofDays(31));
        page.browser().emulate(1366, 768, "light");
        page.browser().console(); // Drops what an earlier test has left there.
    }

    /** The 40th has room for one request, and the one with the long name for 1,255 a day. */
    private static String manyPolicies(int count) {
        StringBuilder yaml = new StringBuilder("headgate:\n  routes.orders.policies: [p40]\n  routes.a.policies: [p1, "
                + LONG_NAME + "]\n  policies:\n");
        for (int i = 1; i < count; i++) {
            yaml.append("    p%d: {%s}%n"
                    .formatted(i, i == 40 ? "concurrency: {algorithm: fixed, max-limit: 1}" : limit("ip", 2, "1h")));
        }
        return yaml + "    " + LONG_NAME + ": {" + limit("ip, consumer", 1255, "1d") + "}";
    }

    private static void fillOrders() {
        CompletableFuture<Reply> held = Gateway.begin(GATEWAY.request("/live/hold"));
        Upstreams.awaitHeld(1);
        GATEWAY.statuses(3, "/live/1", OperatorGateways.ACME);
        Upstreams.release();
        held.join();
    }

    @ParameterizedTest
    @ValueSource(ints = {60, 6000})
    void theOnePolicyThatShedsComesFirstInASentence(int policies) {
        GATEWAY.run(manyPolicies(policies));
        await().until(() -> GATEWAY.endpoint("/reports/dashboard").number("policyCount") == policies);
        fillOrders();
        await().until(() -> GATEWAY.endpoint("/reports/dashboard").body().contains("75%"));
        page.open(GATEWAY);

        page.awaitText("#attention .finding", "orders is full: 75% of its requests get 503, mostly from acme.");
        assertThat(page.browser().text("#policies tbody tr")).contains("p40");
        assertThat(page.browser().text("#chosen")).isEqualTo("p40");
        assertThat(page.browser().text("#clients")).containsSubsequence("Shed", "acme", "3");
        assertThat(page.browser().text("#endpoints")).containsSubsequence("Shed", "orders GET #", "3");
        GATEWAY.run("");
    }

    @Test
    void nothingIsClippedOnALaptopOrAPhoneAndFiguresAreExact() throws IOException {
        GATEWAY.run(manyPolicies(60));
        String longClient = "2001:db8:85a3:8d3:1319:8a2e:370:7348";
        GATEWAY.statuses(3, "/a", fromAddress(longClient));
        act(
                GATEWAY,
                "overrides/ban",
                "{'consumer': '" + LONG_NAME + "', 'duration': '30d', 'reason': '"
                        + "It scrapes the catalogue. ".repeat(5) + "'}");
        act(GATEWAY, LONG_NAME + "/pin", "{'factor': 0.5}");
        fillOrders();
        page.open(GATEWAY);
        page.press("policies", LONG_NAME);
        page.browser().driver().findElement(By.name("address")).sendKeys(longClient, Keys.ENTER);

        page.awaitText("#keys", "1255/1d");
        page.awaitText("#explanation", "wait 30 min", "on route a");
        for (String look : List.of("1366 light", "1366 dark", "360 light", "360 dark")) {
            int width = Integer.parseInt(look.split(" ", 2)[0]);
            page.browser().emulate(width, width > 400 ? 2000 : 3400, look.split(" ", 2)[1]);
            await().untilAsserted(() -> assertThat(page.browser().clipped()).isEmpty());
            page.run("scrollTo(0, 0)");
            page.browser().screenshot("incident-" + look.replace(' ', '-'));
        }
        page.press("policy-actions", "Pin the factor");
        page.type(Keys.TAB, Keys.TAB, "a reason", Keys.ENTER);
        page.awaitText("#affects", "Every client of " + LONG_NAME);
        page.browser().emulate(360, 740, "dark");
        await().untilAsserted(() -> assertThat(page.browser().clipped()).isEmpty());
        page.browser().screenshot("incident-dialog");
        assertThat(page.browser().console()).isEmpty();
    }

    @Test
    void eachActionIsDoneAndUndoneByKeyboardAfterSayingWhomItAffects() {
        GATEWAY.run(policy(limit("ip", 2, "1h")));
        GATEWAY.statuses(2, "/a", fromAddress("203.0.113.9"));
        Supplier<Reply> call = () -> GATEWAY.get("/a", fromAddress("203.0.113.9"));
        page.open(GATEWAY);

        page.press("override-actions", "Ban a client");
        page.type("203.0.113.0/24", Keys.TAB, Keys.TAB, "scraping", Keys.ENTER);
        page.awaitText("#affects", "256 clients");
        assertThat(call.get().status()).isEqualTo(429);
        page.confirm("203.0.113.9", "banned 203.0.113.0/24 for 1 h");
        assertThat(call.get().status()).isEqualTo(403);
        page.press("overrides", "End");
        page.confirm("The ban of 203.0.113.0/24 ends", "ended the ban");

        page.press("keys", "Reset");
        page.confirm("203.0.113.9 has its whole limit again", "reset key");
        assertThat(GATEWAY.figure("keys/0/remaining")).isEqualTo(2);
        undo("owes again", "undid the reset");
        assertThat(call.get().status()).isEqualTo(429);

        page.press("policy-actions", "Switch to a dry run");
        page.type(Keys.TAB, "an incident", Keys.ENTER);
        page.confirm("Every client of p passes", "switched to a dry run");
        assertThat(call.get().status()).isEqualTo(200);
        page.awaitText("#state", "would refuse 100%, or 1 of 1 requests in the 0 s since");
        assertThat(page.browser().text("#keys"))
                .containsSubsequence("Refused", "Would refuse", "203.0.113.9", "2", "1");
        undo("held to its limits again", "ended the dry run");

        page.press("policy-actions", "Pin the factor");
        page.type(Keys.TAB, Keys.TAB, "an incident", Keys.ENTER);
        page.confirm("gets 50% of its rate limits", "pinned the factor at 0.5");
        undo("usual rate limits", "unpinned");

        page.press("clients", "Look up");
        page.press("explanation", "Boost 203.0.113.9");
        page.type(Keys.TAB, Keys.TAB, "a launch", Keys.ENTER);
        page.confirm("multiplied by 2", "boosted");
        page.awaitText("#explanation", "Nothing refuses this client now", "a launch");
        undo("The boost of 203.0.113.9 ends", "ended the boost");
        assertThat(GATEWAY.endpoint("/reports/overrides").each("overrides", "kind"))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rate-limits: [{selectors: ['header:X-Tenant', route], windows: [1/1h]}]",
                "rate-limits: [{selectors: ['body:user'], windows: [1/1h]}]",
                "rate-limits: [{selectors: [], windows: [1/1h]}]",
                "quotas: [{name: pasted, selectors: ['header:X-Tenant', 'body:user'], limit: 1, per: day}]"
            })
    void aPastedErrorLeadsToTheKeyThatWasRefusedAndLiftsIt(String limit) {
        GATEWAY.run(policy(limit));
        Supplier<Reply> call =
                () -> GATEWAY.post("/b", "{\"user\": \"s3cret\"}", "X-Tenant", "s3cret", "X-API-Key", "acme-key");
        assertThat(call.get().status()).isEqualTo(200);
        Reply refusal = call.get();
        GATEWAY.statuses(3, "/b", fromAddress("203.0.113.77"));
        page.open(GATEWAY);
        page.awaitText("#refusals", "203.0.113.77");

        page.browser()
                .driver()
                .findElement(By.id("refusal-filter"))
                .sendKeys("Error 429 {\"id\":\"" + refusal.json("id") + "\"}");

        await().until(() -> !page.browser().text("#refusals").contains("203.0.113.77"));
        page.awaitText("#refusals", "acme", "429: it", " of p");
        assertThat(GATEWAY.endpoint("/reports/refusals").body()).doesNotContain("s3cret", "acme-key");
        page.press("refusals", "Reset");
        page.confirm("has its whole limit again", "reset key");
        assertThat(List.of(call.get().status(), call.get().status())).containsExactly(200, 429);
        page.press("refusals", "Look up");
        page.awaitText("#explanation", "Refused lately", "429: it");
    }

    @Test
    void aBanIsSaidAndOneThatIsReplacedComesBack() {
        GATEWAY.run("");
        act(GATEWAY, "overrides/ban", "{'address': '203.0.113.5', 'duration': '2d', 'reason': 'the first'}");
        GATEWAY.get("/a", fromAddress("203.0.113.5"));
        page.open(GATEWAY);
        page.awaitText("#attention", "A ban refuses requests, last from 203.0.113.5.");

        page.press("override-actions", "Ban a client");
        page.type("203.0.113.*", Keys.TAB, Keys.TAB, "the second", Keys.ENTER);
        page.awaitText("#affects", "CIDR range such as 192.0.2.0/24");
        page.browser().driver().findElement(By.name("client")).sendKeys(Keys.END, Keys.BACK_SPACE, "5", Keys.ENTER);
        page.confirm("gets 403 for 1 h", "banned 203.0.113.5 for 1 h");
        undo("gets 403 for 2 days", "banned 203.0.113.5 for 2 days");

        page.awaitText("#overrides", "the first");
    }

    @Test
    void aRangeThatHoldsTheOperatorGetsAWarning() {
        GATEWAY.run("");
        page.open(GATEWAY);
        page.press("override-actions", "Ban a client");
        page.type("127.0.0.0/8", Keys.TAB, Keys.TAB, "scraping", Keys.ENTER);

        page.awaitText("#affects .red", "This includes your own address, 127.0.0.1");
    }

    @Test
    void anEndpointThatManyClientsCallShowsItsPattern() {
        GATEWAY.run(policy(limit("", 1, "1h")));
        IntStream.range(0, 20).forEach(i -> GATEWAY.get("/b/invoices/" + i, fromAddress("203.0.113." + i)));
        GATEWAY.get("/b/invoices/opensesame");
        page.open(GATEWAY);

        assertThat(page.awaitText("#endpoints", "b GET /b/invoices/*")).doesNotContain("opensesame");
    }

    @Test
    void aFactorThatRisesAgainIsSaidInPlainWords() {
        GATEWAY.run(policy(limit("ip", 1000, "1s") + ", adaptive.origin-signals: [retry-after]"));
        Upstreams.answerOnce(WireMock.aResponse().withStatus(429).withHeader("Retry-After", "1"));
        GATEWAY.get("/a");
        Time.pass(Duration.ofMinutes(5));
        GATEWAY.get("/a");
        page.open(GATEWAY);

        page.awaitText(
                "#attention", "p gives 10% of its rate limits: the upstream is well again, and the limits are rising.");
    }

    @Test
    void aConfirmThatIsUnderWayCannotBeCancelled() {
        GATEWAY.run(policy(limit("ip", 2, "1h")));
        page.open(GATEWAY);
        page.press("policy-actions", "Switch to a dry run");
        page.type(Keys.TAB, "an incident", Keys.ENTER);
        page.awaitText("#affects", "Every client of p passes");
        page.run("const send = fetch, held = new Promise((go) => (window.go = go));"
                + " window.fetch = (url, how) => (how.method ? held.then(() => send(url, how)) : send(url, how))");

        page.press("action", "Confirm");

        page.awaitText("#affects", "can no longer be cancelled");
        assertThat(page.browser().driver().findElement(By.id("cancel")).isEnabled())
                .isFalse();
        page.run("go()");
        page.awaitText("#result", "switched to a dry run");
    }

    @Test
    void aLookUpNamesTheRefusingPolicyFirstAndInTheConfigurationsWords() {
        GATEWAY.run(policy(
                limit("consumer", 1, "1h"),
                "routes.b.policies: [wide]",
                "policies.wide: {" + limit("ip", 9, "1h") + "}"));
        GATEWAY.get("/b", OperatorGateways.ACME);
        page.open(GATEWAY);

        page.browser().driver().findElement(By.name("route")).sendKeys("b");
        page.browser().driver().findElement(By.name("consumer")).sendKeys("acme", Keys.ENTER);

        page.awaitText("#findings tbody tr", "1/1h by consumer", "Reset");
    }

    private static void undo(String affects, String result) {
        page.press("result", "Undo");
        page.confirm(affects, result);
    }

    @Test
    void eachServiceShowsItsOwnBudgetAndTheOneThatBacksOffIsNamed() {
        GATEWAY.run(policy(
                limit("service", 1000, "1d") + ", adaptive: {scope: service, origin-signals: [retry-after]}",
                "services: {mock.uris: ['" + Upstreams.mock() + "'], live.uris: ['" + Upstreams.live() + "']}"));
        GATEWAY.get("/live/1");
        Upstreams.answerOnce(WireMock.aResponse().withStatus(429).withHeader("Retry-After", "45"));
        GATEWAY.get("/a");
        page.open(GATEWAY);

        page.awaitText("#attention", "mock asked for a pause, so p gives 10% of its rate limits for another 45 s.");
        assertThat(page.awaitText("#state", "mock has factor 0.1", "45 s left")).doesNotContain("live");
        assertThat(page.browser().text("#keys"))
                .containsPattern("live\\s+0\\s+1\\s+999\\s")
                .containsPattern("mock\\s+0\\s+1\\s+100\\s");
    }

    @Test
    void waitingRequestsShowByClientAndEndpoint() {
        GATEWAY.run(policy("concurrency: {algorithm: fixed, max-limit: 1, max-wait: 1m}"));
        CompletableFuture<Reply> held = Gateway.begin(GATEWAY.request("/live/hold"));
        Upstreams.awaitHeld(1);
        CompletableFuture<Reply> waiting = Gateway.begin(GATEWAY.request("/live/1", OperatorGateways.ACME));
        page.open(GATEWAY);

        page.awaitText("#clients", "Waited", "acme");
        page.awaitText("#endpoints", "Waited", "orders GET #");
        Upstreams.release();
        assertThat(List.of(held.join().status(), waiting.join().status())).containsOnly(200);
    }

    @Test
    void aSelectedKeyStaysSelectedWhileItsRowMovesAndItsFiguresChange() {
        GATEWAY.run(policy(limit("ip", 1, "1h")));
        GATEWAY.statuses(2, "/a", fromAddress("203.0.113.1"));
        GATEWAY.statuses(3, "/a", fromAddress("203.0.113.2"));
        page.open(GATEWAY);
        page.awaitText("#keys tbody tr", "203.0.113.2");
        page.run("getSelection().selectAllChildren(document.querySelector('#keys tbody tr + tr td'))");

        GATEWAY.statuses(76, "/a", fromAddress("203.0.113.1"));

        page.awaitText("#keys tbody tr", "203.0.113.1", "77");
        assertThat(page.run("return getSelection().toString()")).isEqualTo("203.0.113.1");
    }
}
