package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import io.github.headgate.internal.generation.Generations;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits that meet each other, forwards and failures. {@link FleetCombinedLimitsTest} runs the same through three instances. */
class CombinedLimitsTest extends ModelGateways {

    private static String rule(int requests, String per) {
        return "{selectors: [ip], windows: [{requests: " + requests + ", per: " + per + "}]}";
    }

    private static String outputTokens(int tokens, String per) {
        return "{selectors: [ip], charge.tokens: output, windows: [{requests: " + tokens + ", per: " + per + "}]}";
    }

    private List<Integer> statuses(int requests, String path, String... headers) {
        return IntStream.range(0, requests)
                .mapToObj(i -> gateway().get(path, headers).status())
                .toList();
    }

    /** The status of the handshake. */
    private int connect(List<WebSocket> open) {
        try {
            open.add(Gateway.CLIENT
                    .newWebSocketBuilder()
                    .buildAsync(
                            URI.create("ws://127.0.0.1:" + gateway().port + "/live/socket"),
                            new WebSocket.Listener() {})
                    .join());
            return 101;
        } catch (CompletionException refused) {
            return ((WebSocketHandshakeException) refused.getCause())
                    .getResponse()
                    .statusCode();
        }
    }

    @Test
    void aWebSocketKeepsItsPlaceUntilItCloses() {
        policy("in-flight: [{selectors: [ip], limit: 3}], quotas: [{name: NAME, limit: 100, per: year}]");
        List<WebSocket> open = new ArrayList<>();
        try {
            assertThat(Stream.generate(() -> connect(open)).limit(5)).containsExactly(101, 101, 101, 429, 429);

            open.get(0).sendClose(WebSocket.NORMAL_CLOSURE, "").join();
            open.get(1).abort();

            await().until(() -> connect(open) == 101);
            await().until(() -> connect(open) == 101);
            assertThat(connect(open)).isEqualTo(429);
        } finally {
            open.forEach(WebSocket::abort);
        }
        await().untilAsserted(() ->
                assertThat(gateway().get("/quota").each("quotas", "used")).containsExactly(5));
    }

    @Test
    void aWebSocketThatNoUpstreamAcceptsSpendsNoQuota() throws IOException {
        policy("quotas: [{name: NAME, limit: 100, per: year}]");
        Gateway one = gateway();

        try (Raw client = new Raw(
                one.port,
                "127.0.0.1",
                "GET /dead",
                "Connection: Upgrade",
                "Upgrade: websocket",
                "Sec-WebSocket-Version: 13",
                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==")) {
            assertThat(client.status()).isEqualTo(101);
            client.awaitClose();
        }

        await().untilAsserted(() ->
                assertThat(one.get("/quota").each("quotas", "used")).containsExactly(0));
    }

    @Test
    void aClientThatResetsDuringItsBodyIsNotCountedAsLimited() throws IOException {
        policy("rate-limits: [" + outputTokens(10_000, "1h") + "], in-flight: [{selectors: [ip], limit: 1}]");
        Gateway one = gateway();
        EngineState state = one.context.getBean(Generations.class).state();

        try (Raw client = new Raw(
                one.port, "127.0.0.1", "POST " + CHAT, "Content-Type: application/json", "Content-Length: 100")) {
            client.write("{");
            await().until(() -> !state.held().equals(new EngineState.Held(0, 0, 0)));
            client.reset();
        }

        await().until(() -> state.held().equals(new EngineState.Held(0, 0, 0)));
        assertThat(figure("limited")).isZero();
    }

    @Test
    void keysCannotBeGuessedForFreeBehindAForward() {
        policy(
                "when.paths: [/alias], rate-limits: [" + rule(3, "1h") + "]",
                "policies.NAME-members.require-consumer: true",
                "routes.model.policies: [NAME-members]");

        assertThat(statuses(5, "/alias", "Authorization", "Bearer guess")).containsExactly(401, 401, 401, 429, 429);
    }

    @Test
    void aCallThatReachedTheUpstreamStaysPaidWhenItsFallbackIsRefused() {
        policy(
                "rate-limits: [" + rule(3, "1h") + "]",
                "policies.NAME-fallback.rate-limits: [{selectors: [], windows: [{requests: 1, per: 1h}]}]",
                "routes.model.policies: [NAME-fallback]");

        assertThat(statuses(6, "/breaker", "X-Mode", "fail")).containsExactly(500, 429, 429, 429, 429, 429);
        assertThat(MODEL.calls)
                .filteredOn(call -> call.target().equals("/breaker"))
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "rate-limits: [{selectors: ['body:model'], windows: [{requests: 1, per: 1h}]}]"})
    void aDryRunThatReadsBodiesChangesNoAnswer(String trial) {
        policy(
                "rate-limits: [" + rule(2, "1h")
                        + "], concurrency: {scope: policy, algorithm: fixed, max-limit: 1, max-wait: 500ms}",
                "policies.NAME-trial: {dry-run: true, " + trial + "}",
                "routes.model.policies: [NAME-trial]");
        Gateway one = gateway();
        CompletableFuture<Reply> first = Gateway.begin(
                one.request(CHAT, "X-Mode", "mute").POST(HttpRequest.BodyPublishers.ofString(prompt(40, ""))));
        MODEL.awaitHeld(1);

        List<CompletableFuture<Reply>> later = Stream.generate(() ->
                        Gateway.begin(one.request(CHAT).POST(HttpRequest.BodyPublishers.ofString(prompt(40, "")))))
                .limit(2)
                .toList();

        assertThat(later).map(call -> call.join().status()).containsExactly(503, 503);
        MODEL.releaseAll();
        assertThat(first.join().status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDryRunSpendsWhatTheLivePolicyWould(boolean dryRun) {
        policy("dry-run: " + dryRun + ", rate-limits: [" + rule(1, "1m")
                + ", {selectors: [ip], charge.tokens: output, windows: [{requests: 1, per: 1h, burst: 10000}]}]");
        Gateway one = gateway();

        for (int call = 0; call < 4; call++) {
            assertThat(one.post(CHAT, prompt(40, "\"max_tokens\":4000,"), "X-Output", "10")
                            .status())
                    .isEqualTo(dryRun || call == 0 ? 200 : 429);
        }

        await().untilAsserted(() -> {
            assertThat(figure(dryRun ? "wouldReject" : "limited")).isEqualTo(3);
            assertThat(one.endpoint("/" + name).each("keys", "remaining")).containsExactlyInAnyOrder(0, 9990);
        });
    }

    @Test
    void aDryRunJudgesABodyThatAPredicateHasRead() {
        policy("dry-run: true, rate-limits: [{selectors: ['body:model'], windows: [{requests: 1, per: 1h}]}]");

        for (String json : List.of(prompt(40, ""), prompt(40, "").replace("\"m\"", "\"n\""), prompt(40, ""))) {
            assertThat(begin("/inspected", json).join().status()).isEqualTo(200);
            assertThat(MODEL.calls).last().extracting(ModelServer.Call::body).isEqualTo(json);
        }

        await().untilAsserted(() ->
                assertThat(List.of(figure("allowed"), figure("wouldReject"))).containsExactly(2L, 1L));
    }

    @Test
    void aRefusalNamesARateLimitAndATokenBudgetWithTheLongerWait() {
        policy(
                "rate-limits: [" + rule(1, "10s") + "]",
                "policies.NAME-tokens.rate-limits: [" + outputTokens(1000, "1h") + "]",
                "routes.model.policies: [NAME-tokens]");
        String call = prompt(40, "\"max_tokens\":1000,");
        Gateway first = gateway();
        assertThat(first.post(CHAT, call, "X-Output", "1500").status()).isEqualTo(200);

        // On Redis, the second knows nothing of the first call.
        for (Gateway each : List.of(first, gateway())) {
            await().atMost(Duration.ofSeconds(3)).untilAsserted(() -> {
                Reply refused = each.post(CHAT, call);
                assertThat(refused.json("violated-policies")).isEqualTo(List.of(name + "-tokens", name));
                assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(1700L, 5400L);
            });
        }
    }

    @Test
    void aUsedUpQuotaRefusesAtOnceBesideARuleThatWouldWait() {
        policy(
                "rate-limits: [{selectors: [ip], max-wait: 2m, windows: [{requests: 1, per: 1m}]}], quotas: [{name: NAME, limit: 1, per: year}]");
        assertThat(gateway().get("/x").status()).isEqualTo(200);

        for (Gateway each : gateways()) {
            assertThat(Gateway.begin(each.request("/x"))
                            .thenApply(reply -> reply.status() + " " + reply.header("X-Quota-Remaining")))
                    .succeedsWithin(Duration.ofSeconds(5))
                    .isEqualTo("429 0");
        }
    }

    @Test
    void aCallThatNoUpstreamGotSpendsNoQuota() {
        policy("quotas: [{name: NAME, limit: 100, per: year}]");

        assertThat(Gateway.begin(gateway().request("/no-route").DELETE()).join().status())
                .isEqualTo(404);
        assertThat(gateway().get("/nobody").status()).isEqualTo(503);
        assertThat(gateway().get("/dead").status()).isEqualTo(500);
        assertThat(gateway().get("/x").status()).isEqualTo(200);

        await().untilAsserted(() ->
                assertThat(gateway().get("/quota").each("quotas", "used")).containsExactly(1));
    }

    @Test
    void theKeysTableCountsEachRefusalOfTokensOnce() {
        policy("rate-limits: [" + outputTokens(1000, "1h") + "]");
        Gateway one = gateway();
        String call = prompt(40, "\"max_tokens\":1000,");
        one.post(CHAT, call, "X-Output", "1000");

        assertThat(Stream.generate(() -> one.post(CHAT, call).status()).limit(5))
                .containsOnly(429);

        assertThat(one.endpoint("/" + name).each("keys", "refused")).containsExactly(5);
        assertThat(one.endpoint("/" + name).each("keys", "requests")).containsExactly(6);
    }
}
