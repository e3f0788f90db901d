package io.github.headgate.http;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import com.github.tomakehurst.wiremock.http.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What counts as an upstream's outcome. The factor starts at 1, and each error multiplies it by 0.95, each success by 1.01. */
class OutcomeTest extends SharedGateway {

    private static final double ONE_ERROR = 0.95;
    private static final double ONE_SUCCESS = 1.01;

    private static void adaptive(String settings, String... more) {
        policy(
                limit("service", 1000) + ", concurrency: {scope: policy}, adaptive: {ewma-window: 1ms, max-factor: 2, "
                        + settings + "}",
                more);
        Time.pass(Duration.ofSeconds(1));
    }

    @BeforeEach
    void watchOutcomes() {
        adaptive("");
    }

    private static void assertFactor(double factor) {
        awaitInFlight(0);
        assertThat(GATEWAY.figure("factor")).isCloseTo(factor, within(1e-9));
    }

    @ParameterizedTest
    @CsvSource({"200, 1.01", "404, 1.01", "429, 0.95", "500, 0.95", "503, 0.95"})
    void a4JudgesByTheUpstreamsStatusEvenIfAFilterChangesIt(int status, double factor) {
        Upstreams.answer(aResponse().withStatus(status));

        assertThat(GATEWAY.get("/status").status()).isEqualTo(200);
        assertFactor(factor);
    }

    @Test
    void a4TheFailureStatusesCanBeChosen() {
        adaptive("", "failure-statuses: [404]");
        Upstreams.answer(aResponse().withStatus(404));
        GATEWAY.get("/a");

        assertFactor(ONE_ERROR);
    }

    @Test
    void a4ATimeoutIsAnError() {
        Upstreams.answer(aResponse().withFixedDelay(3000));

        assertThat(GATEWAY.get("/timeout").status()).isEqualTo(504);
        assertFactor(ONE_ERROR);
    }

    @ParameterizedTest
    @EnumSource(names = {"CONNECTION_RESET_BY_PEER", "EMPTY_RESPONSE", "RANDOM_DATA_THEN_CLOSE"})
    void a4ABrokenConnectionIsAnError(Fault fault) {
        Upstreams.answer(aResponse().withFault(fault));

        assertThat(GATEWAY.get("/a").status()).isGreaterThanOrEqualTo(500);
        assertFactor(ONE_ERROR);
    }

    @Test
    void a4ARefusedConnectionIsAnError() {
        assertThat(GATEWAY.get("/dead").status()).isGreaterThanOrEqualTo(500);
        assertFactor(ONE_ERROR);
    }

    @Test
    void a4LatencyRunsToTheResponseHeaders() {
        CompletableFuture<Reply> reply = Gateway.begin(GATEWAY.request("/live/hold"));
        Upstreams.awaitHeld(1);
        Time.pass(Duration.ofMillis(800));
        Upstreams.release();
        reply.join();

        assertFactor(ONE_ERROR);
        assertThat(GATEWAY.figure("latencyMs")).isEqualTo(800);
        assertThat(GATEWAY.endpoint("/p").json("reason")).isEqualTo("latency 800 ms is over 500 ms");
    }

    @Test
    void a4TheTimeOfAnUploadIsNotLatency() throws IOException {
        try (Raw client = new Raw(GATEWAY.port, "127.0.0.1", "POST /live/upload", "Content-Length: 2")) {
            client.write("a");
            await().until(() -> GATEWAY.figure("allowed") == 1);
            Time.pass(Duration.ofSeconds(30));
            client.write("b");

            assertThat(client.status()).isEqualTo(200);
        }
        assertFactor(ONE_SUCCESS);
    }

    @Test
    void a4AStalledUploadIsNoOutcome() throws IOException {
        try (Raw client = new Raw(GATEWAY.port, "127.0.0.1", "POST /hasty/live/upload", "Content-Length: 100")) {
            client.write("a");

            assertThat(client.status()).isEqualTo(504);
        }
        assertFactor(1);
        assertThat(GATEWAY.figure("concurrency/p/limit")).isEqualTo(10);
    }

    @Test
    void c5AClientThatLeavesIsNoOutcome() throws IOException {
        Raw client = new Raw(GATEWAY.port, "127.0.0.1", "GET /live/hold");
        Upstreams.awaitHeld(1);
        awaitInFlight(1);
        client.close();

        assertFactor(1);
        assertThat(GATEWAY.figure("concurrency/p/limit")).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/inside", "/nobody", "/local", "/missing"})
    void a4AnAnswerThatNeverLeftTheGatewayIsNoOutcome(String path) {
        GATEWAY.get(path);

        assertThat(GATEWAY.figure("allowed")).isEqualTo(1);
        assertFactor(1);
    }

    @Test
    void everyAttemptOfARetryIsAnOutcome() {
        Upstreams.answer(aResponse().withStatus(500));
        GATEWAY.get("/retry");

        assertFactor(Math.pow(ONE_ERROR, 3));
        assertThat(GATEWAY.figure("allowed")).isEqualTo(1);
    }

    @Test
    void c5ACircuitBreakersTimeoutIsAnErrorThoughTheFallbackAnswers() {
        Upstreams.answer(aResponse().withFixedDelay(3000));

        assertThat(GATEWAY.get("/breaker").body()).isEqualTo("local");
        assertFactor(ONE_ERROR);
        assertThat(GATEWAY.figure("allowed")).isEqualTo(1);
    }

    @Test
    void aFallbackIntoAnotherRouteIsChargedOnceAndHidesNoFailure() {
        assertThat(GATEWAY.get("/detour").body()).isEqualTo("ok");
        assertFactor(ONE_ERROR);
        assertThat(GATEWAY.figure("allowed")).isEqualTo(1);
    }

    @Test
    void aCachedAnswerIsChargedAfreshButIsNoOutcome() {
        String path = "/cached/" + UUID.randomUUID();
        GATEWAY.get(path);
        Reply cached = GATEWAY.get(path);

        assertThat(Upstreams.calls()).isEqualTo(1);
        assertThat(GATEWAY.figure("allowed")).isEqualTo(2);
        assertThat(cached.header("X-RateLimit-Limit")).isEqualTo("1000");
        assertFactor(ONE_SUCCESS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            429 | 30                               | 30
            503 | Tue, 01 Jan 2030 00:00:30 GMT    | 30
            503 | Tuesday, 01-Jan-30 00:00:30 GMT  | 30
            503 | Tue Jan  1 00:00:30 2030         | 30
            429 | 99999999999999999999             | 300
            429 | -1                               | 0
            429 | soon                             | 0
            429 | Mon, 01 Jan 2001 00:00:00 GMT    | 0
            202 | 30                               | 0
            """)
    void a5BacksOffForAsLongAsRetryAfterAsks(int status, String value, int seconds) {
        adaptive("origin-signals: [retry-after]");
        Upstreams.answer(aResponse().withStatus(status).withHeader("Retry-After", value));
        GATEWAY.get("/a");

        assertThat(GATEWAY.figure("backoffSeconds")).isEqualTo(seconds);
        assertThat(GATEWAY.figure("factor") == 0.1).isEqualTo(seconds > 0);
    }

    @Test
    void a5HoldsTheMinimumThroughHealthyAnswersAndThenRises() {
        adaptive("origin-signals: [retry-after]");
        Upstreams.answerOnce(aResponse().withStatus(429).withHeader("Retry-After", "30"));
        GATEWAY.get("/a");
        Time.pass(Duration.ofSeconds(10));
        GATEWAY.get("/a");
        assertFactor(0.1);
        assertThat(GATEWAY.endpoint("/p").json("reason")).isEqualTo("upstream asked for 30 s");

        Time.pass(Duration.ofSeconds(20));
        GATEWAY.get("/a");
        assertFactor(0.1 * ONE_SUCCESS * ONE_SUCCESS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RateLimit             | "a";r=5;t=90, "b";r=0;t=20 | 20
            RateLimit             | "a";a=0;w=25               | 25
            RateLimit             | "r=0";r=1;t=20             | 0
            X-RateLimit-Remaining | 0                          | 40
            X-RateLimit-Remaining | 3                          | 0
            """)
    void a6BacksOffWhenTheUpstreamReportsNoQuotaLeft(String header, String value, int seconds) {
        adaptive("origin-signals: [rate-limit]");
        Upstreams.answer(aResponse()
                .withHeader(header, value)
                .withHeader("X-RateLimit-Reset", Long.toString(Time.START.getEpochSecond() + 40)));
        GATEWAY.get("/a");

        assertThat(GATEWAY.figure("backoffSeconds")).isEqualTo(seconds);
    }

    @Test
    void a7ASickServiceDoesNotSlowAnother() {
        adaptive("scope: service", "services.well.uris: ['" + Upstreams.live() + "']");
        Upstreams.answer(aResponse().withStatus(500));
        GATEWAY.get("/stock");
        GATEWAY.get("/live/x");

        assertThat(GATEWAY.figure("services/stock/factor")).isEqualTo(ONE_ERROR);
        assertThat(GATEWAY.figure("services/well/factor")).isEqualTo(ONE_SUCCESS);
        assertFactor(ONE_ERROR);
    }
}
