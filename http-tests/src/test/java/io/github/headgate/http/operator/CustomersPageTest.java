package io.github.headgate.http.operator;

import static io.github.headgate.http.operator.Accounts.signUp;
import static io.github.headgate.http.operator.OperatorGateways.act;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.client.WireMock;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** Holds the page against the export and the headers of real requests. It leaves screenshots in {@code target}. */
@Tag("slow")
class CustomersPageTest extends PageCases {

    private static final String PLANS = """
        headgate:
          prices.models: {large: {input: 1000, output: 4000}, small: {input: 10, output: 40}}
          routes.orders.policies: [streams]
          routes.b.policies: [models]
          policies:
            free: {when.paths: [/a/**], quotas: [{name: calls, limit: 3, per: month, report-by: [day]}]}
            paid: {when.paths: [/a/**], quotas: [{name: calls, limit: 5000, per: month, report-by: [day]}]}
            models: {quotas: [{name: spend, selectors: [group], limit: 50.00, per: month, charge.money: true, report-by: [day, model, consumer]}]}
            streams:
              in-flight: [{selectors: [consumer], limit: 3}]
              rate-limits: [{selectors: [consumer], charge.tokens: total, windows: [9000/1h]}]
              quotas: [{name: words, limit: 100000, per: month, charge.tokens: total}]
        """;

    private static final String MONTH = "2030-01-01T00:00:00Z,2030-02-01T00:00:00Z";

    private static final Queue<Sinks.Empty<Void>> STREAMS = new ConcurrentLinkedQueue<>();

    private static DisposableServer model;

    @BeforeAll
    static void startModel() {
        model = HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .handle((request, response) -> {
                    Sinks.Empty<Void> gate = Sinks.empty();
                    STREAMS.add(gate);
                    return response.header("Content-Type", "text/event-stream")
                            .sendString(Mono.just("data: {}\n\n")
                                    .concatWith(gate.asMono().thenReturn("data: " + usage(100, 900) + "\n\n")));
                })
                .bindNow();
    }

    @AfterAll
    static void stopModel() {
        if (model != null) {
            model.disposeNow();
        }
    }

    private static String usage(int input, int output) {
        return "{\"usage\": {\"prompt_tokens\": %d, \"completion_tokens\": %d}}".formatted(input, output);
    }

    private static String surroundings() {
        return OperatorGateways.surroundings().replace(Upstreams.live(), "http://127.0.0.1:" + model.port())
                + OperatorGateways.WRITABLE;
    }

    private static void search(Gateway gateway, String text) {
        page.open(gateway);
        page.browser().driver().findElement(By.linkText("Customers")).sendKeys(Keys.ENTER);
        page.awaitText("#customers", " of ");
        page.browser().driver().findElement(By.name("filter")).sendKeys(text);
    }

    /** The cells of the quota's row, by their headings. */
    private static Map<String, Object> shown(String quota) {
        Map<String, Object> cells = new HashMap<>();
        ((Map<?, ?>) page.run("""
            const row = [...document.querySelectorAll('#customers tbody tr')].find((row) => row.dataset.key.startsWith('%s'));
            return Object.fromEntries([...(row?.cells ?? [])].map((cell) => [cell.dataset.label ?? '', cell.innerText.replaceAll(',', '')]));
            """.formatted(quota))).forEach((heading, text) -> cells.put(heading.toString(), text));
        return cells;
    }

    private static void awaitAgreement(Gateway gateway, String quota, String unit, Reply latest, String plan) {
        Reply export = gateway.endpoint("/reports/usage?key=ann&quota=" + quota);
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(shown(quota))
                        .containsEntry("Plan", plan)
                        .containsEntry("Used", export.json("usage/0/used") + unit)
                        .containsEntry("Limit", export.json("usage/0/limit") + unit)
                        .containsEntry("Left", latest.header("X-Quota-Remaining") + unit));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void thePageAgreesWithTheExportAndTheHeaders(boolean onRedis) throws IOException {
        Upstreams.reset();
        page.browser().emulate(1366, 1400, "light");
        String[] ann = signUp("ann", "free", null);
        try (RedisServer redis = new RedisServer()) {
            String surroundings =
                    surroundings() + (onRedis ? "headgate.store: redis\nspring.data.redis.port: " + redis.port() : "");
            Supplier<Gateway> start = () -> onRedis
                    ? Gateway.startWith(Gateway.Part.REDIS, surroundings, PLANS, Time.class, Accounts.class)
                    : Gateway.start(surroundings, PLANS, Time.class, Accounts.class);
            Reply refused;
            try (Gateway first = start.get()) {
                overlapStreams(first, ann);
                first.statuses(3, "/a", ann);
                refused = first.get("/a", ann);
            }
            try (Gateway gateway = start.get()) {
                search(gateway, "ann");
                awaitAgreement(gateway, "calls", "", refused, "free");
                assertThat(gateway.endpoint("/reports/explain?consumer=ann&path=/a")
                                .json("outcome/status"))
                        .isEqualTo(429);

                page.press("customers", "Credit");
                page.type("10", Keys.TAB, "goodwill", Keys.ENTER);
                page.confirm("goes from 3 to 13", "credited 10 to ann");
                page.press("result", "Undo");
                page.confirm("goes from 13 to 3", "took back 10");
                awaitAgreement(gateway, "calls", "", gateway.get("/a", ann), "free");
                page.press("customer-actions", "Give a credit");
                page.type("ann", Keys.TAB, "calls", Keys.TAB, "7", Keys.TAB, "order 1042", Keys.ENTER);
                page.confirm("goes from 3 to 10", "credited 7 to ann");
                awaitAgreement(gateway, "calls", "", gateway.get("/a", ann), "free");
                assertThat(shown("calls")).containsEntry("Credited", "7").containsEntry("Left", "6");
                page.press("customers", "ann");
                assertThat(page.awaitText("#customer", "order 1042", "undo: goodwill"))
                        .containsSubsequence("By day", "2030-01-01", "4");

                signUp("ann", "paid", null);
                await().until(() -> gateway.get("/tenants/x/y", ann).status() == 200
                        && gateway.endpoint("/reports/customers?filter=paid").number("total") == 1);
                page.awaitText("#customers", "now 5,000", "5,003");
                awaitAgreement(gateway, "calls", "", gateway.get("/a", ann), "paid");
                page.open(gateway);
                page.press("policies", "paid");
                page.awaitText("#quotas", "0 of 1 are at their limit", "ann", "5,002");
                page.browser().driver().get("about:blank");
            }
        }
    }

    private static void overlapStreams(Gateway gateway, String[] ann) {
        Supplier<CompletableFuture<Reply>> call = () -> Gateway.begin(gateway.request("/live/chat", ann)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"max_tokens\": 1000, \"prompt\": \"hi\"}")));
        List<CompletableFuture<Reply>> streams = Stream.generate(call).limit(3).toList();
        await().until(() -> STREAMS.size() == 3);
        assertThat(call.get().join().status()).isEqualTo(429);
        page.open(gateway);
        page.press("policies", "streams");
        page.awaitText("#places tbody", "ann", "3 of 3");
        page.awaitText("#policies tr:has([aria-current=true]) [data-label='In flight']", "3");

        Stream.generate(STREAMS::poll).limit(3).forEach(Sinks.Empty::tryEmitEmpty);
        streams.forEach(CompletableFuture::join);
        page.awaitText("#places", "None on this instance");
        page.awaitText("#keys", "9000 tokens/1h by consumer");
        Reply tooLarge = gateway.post("/live/chat", "{\"max_tokens\": 8000, \"prompt\": \"hi\"}", ann);
        page.awaitText("#state", "1 over an in-flight limit", "1 over a rate limit");
        assertThat(page.browser().text("#keys [data-label=Used]")).matches("(3,000|2,9\\d\\d) tokens");
        search(gateway, "ann");
        awaitAgreement(gateway, "words", " tokens", tooLarge, "streams");
        assertThat(shown("words")).containsEntry("Used", "3000 tokens");
    }

    @Test
    void tenThousandCustomersAreAllThereAndFitALaptopAndAPhone() throws IOException {
        Upstreams.reset();
        StringBuilder consumers = new StringBuilder("  consumers:\n");
        StringBuilder csv = new StringBuilder("quota,key,from,to,used,limit\n");
        for (int i = 0; i < 10_000; i++) {
            int limit = i % 2 == 0 ? 3 : 5000;
            consumers.append("    customer-%04d: {policies: %s}%n".formatted(i, i % 2 == 0 ? "free" : "paid"));
            csv.append("calls,customer-%04d,%s,%d,%d%n".formatted(i, MONTH, i < 47 ? limit : (i * 37) % limit, limit));
        }
        try (Gateway gateway = Gateway.start(surroundings(), PLANS + consumers, Time.class, Accounts.class)) {
            Gateway.begin(gateway.request("/actuator/headgate/usage/import", "Content-Type", "text/csv")
                            .POST(HttpRequest.BodyPublishers.ofString(csv.toString())))
                    .join();
            Upstreams.answer(WireMock.aResponse().withBody(usage(1000, 250)));
            gateway.post("/b", "{\"model\": \"large\"}", signUp("bob", "paid", "team-blue"));
            gateway.post("/b", "{\"model\": \"small\"}", signUp("cyd", "paid", "team-blue"));
            gateway.get("/a", signUp("cyd", "paid", "team-blue"));
            act(
                    gateway,
                    "overrides/credit",
                    "{'key': 'team-blue', 'quota': 'spend', 'amount': 12.5, 'reason': 'order 1042'}");

            search(gateway, "");
            assertThat(page.awaitText("#totals", "2.02 USD")).containsSubsequence("calls", "10,001", "47");
            assertThat(page.awaitText("#customers", "1 to 50 of 10,002.")).contains("customer-0046", "free", "paid");
            lookAt("customers");
            page.press("customers", "Next");
            page.awaitText("#customers", "51 to 100 of");
            search(gateway, " FREE");
            assertThat(page.awaitText("#totals", "5,000")).containsSubsequence("calls", "5,000", "24");
            search(gateway, "bob");
            page.awaitText("#customers", "1 to 1 of 1.", "team-blue");
            search(gateway, "team-blue");
            assertThat(page.awaitText("#customers", "1 to 2 of 2.")).contains("cyd", "60.48 USD");
            page.press("customers", "team-blue");
            assertThat(page.awaitText("#customer", "order 1042"))
                    .containsSubsequence(
                            "By day",
                            "2.02 USD",
                            "By model",
                            "large",
                            "2.00 USD",
                            "small",
                            "0.02 USD",
                            "By consumer",
                            "bob",
                            "12.50 USD");
            lookAt("customer");

            page.browser()
                    .driver()
                    .findElement(By.cssSelector("#export select"))
                    .sendKeys("spend");
            page.browser().driver().findElement(By.name("split")).sendKeys(Keys.SPACE);
            WebElement link = page.browser().driver().findElement(By.id("download"));
            assertThat(link.getDomAttribute("download")).isEqualTo("usage-spend-2030-01-01-2030-01-01.csv");
            assertThat(Gateway.begin(HttpRequest.newBuilder(URI.create(link.getDomAttribute("href"))))
                            .join()
                            .body())
                    .contains(",2.00,50.00,2030-01-01,large,bob,")
                    .doesNotContain("calls");
            page.browser().driver().get("about:blank");
        }
    }

    private static void lookAt(String name) throws IOException {
        for (int width : List.of(360, 1366)) {
            for (String colours : List.of("dark", "light")) {
                page.browser().emulate(width, width > 400 ? 1000 : 1700, colours);
                await().untilAsserted(() -> assertThat(page.browser().clipped()).isEmpty());
                page.run("scrollTo(0, 0)");
                page.browser().screenshot(name + "-" + width + "-" + colours);
            }
        }
    }
}
