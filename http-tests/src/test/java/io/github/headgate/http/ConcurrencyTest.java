package io.github.headgate.http;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.spi.Refusal;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class ConcurrencyTest extends SharedGateway {

    private static final String ONE_AT_A_TIME = "concurrency: {algorithm: fixed, initial-limit: 1, scope: policy}";

    private static CompletableFuture<Reply> hold(String path) {
        CompletableFuture<Reply> reply = Gateway.begin(GATEWAY.request(path));
        Upstreams.awaitHeld(1);
        return reply;
    }

    private static void finish(CompletableFuture<Reply> held) {
        Upstreams.release();
        assertThat(held.join().status()).isEqualTo(200);
        awaitInFlight(0);
    }

    @Test
    void c1ShedsAtOnceAndAtNoCostToTheClient() {
        policy(ONE_AT_A_TIME + ", " + limit("ip", 2));
        CompletableFuture<Reply> held = hold("/live/hold");
        Reply shed = GATEWAY.get("/a");

        assertThat(shed.status()).isEqualTo(503);
        assertThat(shed.header("Retry-After")).isEqualTo("1");
        assertThat(shed.json("type").toString()).endsWith("#temporary-reduced-capacity");
        finish(held);
        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
    }

    @Test
    void c1HasALimiterForEachService() {
        policy("concurrency: {algorithm: fixed, initial-limit: 1}");
        CompletableFuture<Reply> held = hold("/live/hold");

        assertThat(GATEWAY.get("/live/x").status()).isEqualTo(503);
        assertThat(GATEWAY.get("/stock").status()).isEqualTo(200);
        assertThat(GATEWAY.figure("concurrency/stock/limit")).isEqualTo(1);
        assertThat(held).isNotDone();
    }

    @Test
    void r6ARateLimitOutranksShedding() {
        policy(ONE_AT_A_TIME + ", " + limit("ip", 1));
        CompletableFuture<Reply> held = hold("/live/hold");

        assertThat(GATEWAY.get("/a").status()).isEqualTo(429);
        finish(held);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/live/events", "/live/silent-events"})
    void c2AnEventStreamHoldsNoPermit(String path) {
        policy(ONE_AT_A_TIME);
        CompletableFuture<Reply> stream = hold(path);
        Time.pass(Duration.ofMinutes(10));
        awaitInFlight(0);

        assertThat(GATEWAY.get("/a").status()).isEqualTo(200);
        finish(stream);
        assertThat(stream.join().body()).endsWith("data: last\n\n");
    }

    @Test
    void c2ReleasesAtTheEndOfTheBodyIfToldTo() {
        policy(ONE_AT_A_TIME + ", concurrency.release-on: body");
        Stream<String> events = Gateway.CLIENT
                .sendAsync(GATEWAY.request("/live/events").build(), HttpResponse.BodyHandlers.ofLines())
                .join()
                .body();

        assertThat(GATEWAY.get("/a").status()).isEqualTo(503);
        Upstreams.release();
        assertThat(events).contains("data: last");
        awaitInFlight(0);
    }

    @Test
    void c2ASlowUploadGivesItsPermitBack() throws IOException {
        policy(ONE_AT_A_TIME);
        try (Raw client = new Raw(GATEWAY.port, "127.0.0.1", "POST /live/upload", "Content-Length: 2")) {
            client.write("a");
            await().until(() -> GATEWAY.figure("allowed") == 1);
            awaitInFlight(0);
            CompletableFuture<Reply> held = hold("/live/hold");
            client.write("b");

            assertThat(client.status()).isEqualTo(200);
            awaitInFlight(1);
            finish(held);
        }
    }

    @Test
    void c4TimeoutsBringTheLimitToItsMinimum() {
        policy("concurrency: {initial-limit: 8, min-limit: 2, decrease-factor: 0.5, scope: policy}");
        Upstreams.answer(aResponse().withFixedDelay(2000));
        for (int i = 0; i < 4; i++) {
            GATEWAY.get("/timeout");
            Time.pass(Duration.ofSeconds(1));
        }

        assertThat(GATEWAY.figure("concurrency/p/limit")).isEqualTo(2);
    }

    @Test
    void c7ListenersHearOfARefusalBeforeItIsWritten() {
        List<Refusal> heard = new CopyOnWriteArrayList<>();
        LISTENER.set((exchange, refusal) -> Mono.delay(Duration.ofMillis(50))
                .doOnNext(tick -> heard.add(refusal))
                .then());
        policy(ONE_AT_A_TIME, "response.shed-status: 529");
        CompletableFuture<Reply> held = hold("/live/hold");

        assertThat(GATEWAY.get("/a").status()).isEqualTo(529);
        assertThat(heard)
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("id")
                .containsExactly(new Refusal(Refusal.Kind.SHED, "p", List.of("p"), 529, 1, Duration.ofSeconds(1)));
        finish(held);
    }

    @Test
    void c7AListenerThatFailsOrHangsDoesNotReplaceTheRefusal() {
        policy(limit("ip", 1));
        GATEWAY.get("/a");

        LISTENER.set((exchange, refusal) -> {
            throw new IllegalStateException("broken");
        });
        assertThat(GATEWAY.get("/a").status()).isEqualTo(429);
        LISTENER.set((exchange, refusal) -> Mono.never());
        assertThat(GATEWAY.get("/a").status()).isEqualTo(429);
    }

    @Test
    void theWatchForBlockingCallsSeesOne() {
        policy(limit("ip", 1));
        LISTENER.set((exchange, refusal) -> {
            LockSupport.parkNanos(1);
            return Mono.empty();
        });
        GATEWAY.statuses(2, "/a");

        assertThat(BlockingCallCheck.drain()).hasSize(1);
    }

    @Test
    void c8ADryRunCountsWhatItWouldShed() {
        policy("dry-run: true, " + ONE_AT_A_TIME);
        CompletableFuture<Reply> held = hold("/live/hold");

        assertThat(GATEWAY.statuses(2, "/a")).containsOnly(200);
        assertThat(GATEWAY.figure("wouldReject")).isEqualTo(2);
        finish(held);
    }

    @Test
    void aCriticalRequestMayOverdrawTheLimit() {
        policy(ONE_AT_A_TIME, "policies.vip.priority: critical", "routes.b.policies: [vip]");
        CompletableFuture<Reply> held = hold("/live/hold");

        assertThat(GATEWAY.get("/a").status()).isEqualTo(503);
        assertThat(GATEWAY.get("/b").status()).isEqualTo(200);
        finish(held);
    }

    @Test
    void aWebSocketIsChargedForItsHandshakeAndHoldsNoPermit() {
        policy(ONE_AT_A_TIME + ", " + limit("ip", 2) + ", adaptive.max-factor: 2");
        CompletableFuture<String> echo = new CompletableFuture<>();
        WebSocket socket = Gateway.CLIENT
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://127.0.0.1:" + GATEWAY.port + "/live/socket"), new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
                        echo.complete(text.toString());
                        return null;
                    }
                })
                .join();
        socket.sendText("ping", true).join();

        assertThat(echo).succeedsWithin(Duration.ofSeconds(10)).isEqualTo("ping");
        assertThat(GATEWAY.figure("factor")).isEqualTo(1);
        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
        socket.abort();
    }

    @Test
    void overHttp2AGrpcCallerGetsItsOwnStatuses() throws IOException, InterruptedException {
        policy(ONE_AT_A_TIME + ", " + limit("ip", 3));
        HttpClient http2 = HttpClient.newHttpClient();
        HttpResponse<Void> first = http2.send(GATEWAY.request("/a").build(), HttpResponse.BodyHandlers.discarding());
        HttpRequest call = GATEWAY.request("/a", "Content-Type", "application/grpc+proto")
                .POST(HttpRequest.BodyPublishers.ofString("frame"))
                .build();
        CompletableFuture<Reply> held = hold("/live/hold");
        Reply shed = new Reply(http2.send(call, HttpResponse.BodyHandlers.ofString()));
        finish(held);
        http2.send(GATEWAY.request("/a").build(), HttpResponse.BodyHandlers.discarding());
        Reply limited = new Reply(http2.send(call, HttpResponse.BodyHandlers.ofString()));

        assertThat(first.headers().firstValue("X-RateLimit-Remaining")).contains("2");
        assertThat(List.of(shed, limited))
                .allMatch(reply -> reply.status() == 200 && reply.response().version() == HttpClient.Version.HTTP_2);
        assertThat(shed.header("grpc-status")).isEqualTo("14");
        assertThat(limited.header("grpc-status")).isEqualTo("8");
    }
}
