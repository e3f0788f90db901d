package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.EventReceiver;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.internal.generation.Generations;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Budgets in money, and limits by model. {@link FleetMoneyBudgetTest} runs the same through three instances. */
class MoneyBudgetTest extends ModelGateways {
    private static final String PRICES =
            "prices.models: {m: {input: 1, output: 4}, B: {input: 100, output: 400}, gpt-4.1: {input: 2.50, cached-input: 0.25, cache-write: 3.125, output: 10}}";

    private static String call(String model) {
        return prompt(400, "").replace("\"m\"", "\"" + model + "\"");
    }

    private static String usage(long input, long output) {
        return "{'usage':{'prompt_tokens':" + input + ",'completion_tokens':" + output + "}}";
    }

    private void awaitReport(String query, String... columns) {
        await().untilAsserted(() -> assertThat(gateway()
                        .endpoint("/reports/usage?format=csv&quota=" + name + query)
                        .body())
                .contains(columns));
    }

    @Test
    void oneBudgetCoversAllModelsAndEveryFigureIsADecimal() {
        try (EventReceiver billing = new EventReceiver()) {
            policy(
                    "rate-limits: [{selectors: [ip], charge.money: true, windows: [5.00/700d]}], quotas: [{name: NAME, limit: 2.50, per: year, charge.money: true, report-by: [model]}]",
                    PRICES,
                    "usage.events: {every: 1s, url: '" + billing.url() + "'}");
            begin(CHAT, call("M"), "X-Answer", usage(7, 1)).join();
            begin(
                            "/v1/messages",
                            call("gpt-4.1"),
                            "X-Answer",
                            "{'usage':{'input_tokens':1000,'cache_creation_input_tokens':1000,'cache_read_input_tokens':1000,'output_tokens':1000}}")
                    .join();

            awaitReport("&by=model", ",0.000011,2.50,m,year,UTC,0.00,", ",0.015875,2.50,gpt-4.1,");
            await().untilAsserted(() -> assertThat(gateway().get("/quota").body())
                    .contains("\"limit\":2.50,\"used\":0.015886,\"remaining\":2.484114"));
            Reply next = gateway().get("/quota");
            assertThat(next.header("X-RateLimit-Limit")).isEqualTo("5.00");
            assertThat(next.header("X-RateLimit-Remaining")).startsWith("4.98411");
            assertThat(begin(CHAT, call("m"), "X-Mode", "fail").join().header("X-Quota-Limit"))
                    .isEqualTo("2.50");
            await().untilAsserted(
                            () -> assertThat(billing.amounts(name)).containsExactlyInAnyOrder(0.000011, 0.015875));
        }
    }

    @Test
    void besideACountTheHeadersAreThoseOfTheSmallerShareAndNoBudgetAtAllGets429() {
        policy(
                "quotas: [{name: NAME, limit: 2.00, per: year, charge.money: true}, {name: NAME-calls, limit: 50, per: year}]",
                PRICES);
        begin(CHAT, call("m"), "X-Answer", usage(1_000_000, 0)).join();
        awaitReport("", ",1.00,2.00,");
        assertThat(begin(CHAT, call("m")).join().header("X-Quota-Limit")).isEqualTo("2.00");

        policy("quotas: [{name: NAME, limit: 0, per: year, charge.money: true}]", PRICES);
        assertThat(begin(CHAT, call("m")).join().status()).isEqualTo(429);
    }

    @Test
    void aCreditAndAnImportAreAmountsToo() {
        policy("quotas: [{name: NAME, limit: 0, per: lifetime, charge.money: true, report-by: [model]}]", PRICES);
        String[] acme = {"Authorization", "Bearer acme-key", "X-Answer", usage(1_000_000, 0)};
        assertThat(begin(CHAT, call("m"), acme).join().status()).isEqualTo(429);

        assertThat(gateway()
                        .post(
                                "/actuator/headgate/overrides/credit",
                                "{\"consumer\":\"acme\",\"quota\":\"" + name
                                        + "\",\"amount\":1.25,\"reason\":\"top-up\"}")
                        .number("remaining"))
                .isEqualTo(1.25);
        await().until(() -> begin(CHAT, call("m"), acme).join().status() == 200);
        awaitReport("&by=model", ",1.00,0.00,m,lifetime,UTC,0.00,", ",0.00,0.00,,lifetime,UTC,1.25,");
        assertThat(gateway().endpoint("/reports/usage?quota=" + name).number("usage/0/credits/0/amount"))
                .isEqualTo(1.25);

        Gateway.begin(gateway()
                        .request("/actuator/headgate/usage/import", "Content-Type", "text/csv")
                        .POST(HttpRequest.BodyPublishers.ofString(
                                "quota,key,from,to,used\n" + name + ",acme,,,1.10000001")))
                .join();
        awaitReport("", ",1.10000001,0.00,");
    }

    @Test
    void aModelWithNoPriceIsRefusedByNameAndNoMadeUpNameBecomesATag() {
        String budget = "quotas: [{name: NAME, limit: 9, per: year, charge.money: true}]";
        policy(budget, PRICES);
        Reply refused = begin(CHAT, call("invented")).join();
        assertThat(refused.status()).isEqualTo(400);
        assertThat(refused.json("error/message").toString()).contains("no price for the model 'invented'");
        assertThat(gateway().get("/v1/models").status()).isEqualTo(200);

        policy(budget, "prices.models: {tagged: {input: 1, output: 1}, '*': {input: 20, output: 0}}");
        Gateway one = gateway();
        one.post(CHAT, call("invented"), "X-Answer", usage(1000, 5));
        one.post(CHAT, call("tagged"), "X-Answer", usage(30, 70));
        awaitReport("", ",0.0201,9.00,");
        String meter = "/actuator/metrics/gen_ai.client.token.usage";
        assertThat(one.get(meter).body()).contains("\"other\"").doesNotContain("invented");
        assertThat(one.get(meter + "?tag=gen_ai.request.model:tagged&tag=gen_ai.token.type:output")
                        .number("measurements/1/value"))
                .isEqualTo(70);
    }

    @Test
    void aCostFieldMayBeAnAmount() {
        policy("quotas: [{name: NAME, limit: 9, per: year, charge: {money: true, cost-field: usage.cost}}]");
        begin(CHAT, "{}", "X-Answer", "{'usage':{'cost':0.00004}}").join();
        begin(CHAT, "{}", "X-Answer", "{'usage':{'cost':0.95}}").join();
        awaitReport("", ",0.95004,9.00,");
    }

    @Test
    void aQuotaCannotChangeItsUnitAndKeepItsName() {
        policy("quotas: [{name: NAME, limit: 9000, per: year, charge.tokens: total}]");
        begin(CHAT, call("m")).join();
        awaitReport("", ",420,9000,");
        String money = "headgate: {global-policies: [p], " + PRICES + ", policies.p.quotas: [{name: " + name
                + ", limit: 9, per: year, charge.money: true}]}";
        Gateway one = gateway();
        for (int reload = 0; reload < 2; reload++) {
            one.reloadHeadgate(money);
            assertThat(one.context.getBean(Generations.class).reloadError()).contains("another unit");
            policy("require-consumer: true"); // From now on only the store knows the name, as after a restart.
        }
    }

    @Test
    void theModelInThePathCountsWhateverTheBodySays() {
        policy("quotas: [{name: NAME, selectors: [model], limit: 1, per: year}]");
        assertThat(Stream.of(
                                "/openai/deployments/big/chat/completions",
                                "/openai/deployments/BIG/embeddings",
                                "/v1beta/models/big:generateContent",
                                "/model/big/converse",
                                "/model/small/converse")
                        .map(path -> begin(path, call(UUID.randomUUID().toString()))
                                .join()
                                .status()))
                .containsExactly(200, 429, 429, 429, 200);
        assertThat(begin(CHAT, call("small")).join().status()).isEqualTo(429);
    }

    @Test
    void aResetOfAClientFindsItsKeyForEachModelAndNobodyElses() {
        policy("rate-limits: [{selectors: [consumer, model], windows: [1/1h]}]");
        Gateway one = gateway();
        Supplier<List<Integer>> calls = () -> Stream.of("acme-key", "old-key")
                .flatMap(key -> Stream.of("big", "small")
                        .map(model -> one.post(CHAT, call(model), "Authorization", "Bearer " + key)
                                .status()))
                .toList();
        assertThat(calls.get()).containsOnly(200);

        one.post("/actuator/headgate/" + name + "/reset", "{\"consumer\":\"acme\"}");

        assertThat(calls.get()).containsExactly(200, 200, 429, 429);
    }

    @Test
    void aConditionOnTheBodyPicksModelsByAWildcard() {
        policy("when.body.model: [big-*], unless.body.user: [ops], rate-limits: [{selectors: [ip], windows: [1/1h]}]");
        assertThat(Stream.of(
                                call("big-1"),
                                call("small"),
                                "{}",
                                call("BIG-2"),
                                "{\"model\":\"big-1\",\"user\":\"ops\"}",
                                "{\"model\":",
                                "{\"model\":\"small\",\"model\":\"big-1\"}")
                        .map(body -> begin(CHAT, body).join().status()))
                .containsExactly(200, 200, 200, 429, 200, 400, 400);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "quotas: [{name: NAME, limit: 20, per: year, charge.money: true}]",
                "rate-limits: [{selectors: [ip], charge.money: true, windows: [20.00/700d]}]"
            })
    void twoHundredStreamsOnModelsAHundredfoldApartUseABudgetWithoutOverdrawingIt(String budget) {
        policy(budget, "prices.models: {m: {input: 1, output: 4}, b: {input: 100, output: 400}}");
        streamUntilSpent("mb");
        double dollars = MODEL.calls.stream()
                .mapToDouble(call -> {
                    long input = call.body().length() / 4;
                    boolean dear = call.body().contains("\"model\":\"b\"")
                            && !call.target().contains("/models/m:");
                    return (input + 4 * (call.tokens() - input)) * (dear ? 100e-6 : 1e-6);
                })
                .sum();
        assertThat(dollars / 20).isBetween(0.9, 1.05);
    }
}
