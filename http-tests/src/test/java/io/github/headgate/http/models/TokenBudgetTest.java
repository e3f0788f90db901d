package io.github.headgate.http.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.airlift.compress.zstd.ZstdOutputStream;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import io.github.headgate.testing.ModelFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpRequest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Budgets of tokens, as rate limits and as quotas. {@link FleetTokenBudgetTest} runs the same through three instances. */
class TokenBudgetTest extends ModelGateways {

    enum Kind {
        RATE,
        QUOTA
    }

    private static final long LARGE = 10_000;

    /** It regains nothing while a test runs. */
    private static String budget(Kind kind, long size, String charge) {
        return kind == Kind.RATE
                ? "rate-limits: [{selectors: [ip], charge: {" + charge + "}, windows: [{requests: 1, per: 1h, burst: "
                        + size + "}]}]"
                : "quotas: [{name: NAME, limit: " + size + ", per: year, charge: {" + charge + "}}]";
    }

    private void bothKinds(String charge) {
        policy(budget(Kind.RATE, LARGE, charge) + ", " + budget(Kind.QUOTA, LARGE, charge));
    }

    private List<Long> spent() {
        Reply standing = gateway().get("/quota");
        return List.of(LARGE - Long.parseLong(standing.header("X-RateLimit-Remaining")), (long)
                standing.number("quotas/0/used"));
    }

    private void awaitSpent(long least, long most) {
        await().untilAsserted(() ->
                assertThat(spent()).allSatisfy(amount -> assertThat(amount).isBetween(least, most)));
    }

    @Test
    void everyFormatIsChargedWhatItReportsAndPassesUnchanged() {
        bothKinds("tokens: total");

        for (ModelFormat format : ModelFormat.values()) {
            assertThat(begin(format.path, stream(400, 2000)).join().body())
                    .isEqualTo(String.join("", format.stream(400, 200, 20)));
            assertThat(begin(format.path, prompt(100, ""), "Accept-Encoding", "br, gzip;q=0.5, zstd")
                            .join()
                            .header("Content-Encoding"))
                    .isEqualTo("gzip");
        }

        awaitSpent(5 * 540, 5 * 540);
        assertThat(MODEL.calls.get(0).body()).isEqualTo(stream(400, 2000));
        assertThat(MODEL.calls.get(1).acceptEncoding()).isEqualTo("gzip;q=0.5");
        assertThat(figure("estimatedCharges")).isZero();
    }

    @Test
    void aChatStreamIsAskedForItsUsageAndTheClientGetsOnlyWhatItAskedFor() {
        bothKinds("tokens: total");

        Reply reply = begin(
                        "/retry" + CHAT,
                        prompt(400, "\"stream\":true,"),
                        "X-Mode",
                        "fail-once",
                        "Accept-Encoding",
                        "gzip")
                .join();

        assertThat(reply.body())
                .isEqualTo(String.join("", ModelServer.withoutUsageChunk(ModelFormat.OPENAI_CHAT.stream(410, 205, 20))))
                .doesNotContain("total_tokens");
        awaitSpent(430, 430);
        assertThat(figure("estimatedCharges")).isZero();
    }

    @Test
    void anUpstreamThatRefusesTheOptionGetsTheRequestAsItCameAndIsNotAskedAgainForThatModel() {
        bothKinds("tokens: total");
        String body = prompt(400, "\"stream\":true,").replace("\"m\"", "\"" + name + "\"");
        Gateway one = gateway();

        for (int i = 0; i < 2; i++) {
            assertThat(one.post(CHAT, body, "X-Mode", "strict").status()).isEqualTo(200);
        }

        assertThat(MODEL.calls).map(call -> call.body().equals(body)).containsExactly(false, true, true);
        awaitSpent(780, 860);
    }

    @Test
    void aSignedBodyIsNeverRewrittenAndGooglesFiltersCannotHideTheUsage() {
        bothKinds("tokens: total");
        String body = prompt(400, "\"stream\":true,");

        begin(CHAT, body, "Authorization", "AWS4-HMAC-SHA256 Credential=a").join();
        begin(CHAT, body, "Content-Digest", "sha-256=:a:").join();
        begin(ModelFormat.GEMINI.path + "?%24fields=a&alt=sse&fields=b", body, "X-Goog-FieldMask", "a")
                .join();
        begin("/search?fields=b", body).join();

        assertThat(MODEL.calls).map(ModelServer.Call::body).containsOnly(body);
        assertThat(MODEL.calls)
                .map(ModelServer.Call::target)
                .endsWith(ModelFormat.GEMINI.path + "?alt=sse", "/search?fields=b");
        assertThat(MODEL.calls).map(ModelServer.Call::fieldMask).containsOnlyNulls();
    }

    @Test
    void weightsAndACostFieldSetThePrice() {
        bothKinds("tokens: {input: 1, cached-input: 0.1, output: 4}");
        begin(CHAT, stream(400, 50)).join();
        awaitSpent(300, 300);

        bothKinds("cost-field: usage.credits");
        begin("/search", "not JSON, and not read", "X-Output", "70", "Accept-Encoding", "br")
                .join();
        awaitSpent(70, 70);
        assertThat(MODEL.calls.get(1).acceptEncoding()).isEqualTo("identity");
    }

    @ParameterizedTest
    @EnumSource
    void ofTenParallelCallsThatEachFillTheBudgetOnePassesAndIsNeverCut(Kind kind) {
        policy(budget(kind, 2000, "tokens: total"));

        List<CompletableFuture<Reply>> calls = Stream.generate(
                        () -> begin(CHAT, prompt(1900, STREAM), "X-Mode", "hold", "X-Output", "3000"))
                .limit(10)
                .toList();
        await().until(() -> calls.stream().filter(CompletableFuture::isDone).count() == 9);
        MODEL.awaitHeld(1);

        assertThat(calls)
                .filteredOn(CompletableFuture::isDone)
                .map(call -> call.join().status() + " " + call.join().header("Retry-After"))
                .containsOnly("429 1");
        MODEL.releaseAll();
        assertThat(calls)
                .map(call -> call.join().body())
                .contains(String.join("", ModelFormat.OPENAI_CHAT.stream(1900, 950, 3000)));
        await().untilAsserted(() -> assertThat(
                        begin(CHAT, prompt(50, "")).join().header("x-should-retry"))
                .isEqualTo("false"));
        assertThat(MODEL.calls).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void aSmallBudgetPassesASmallCallAndSaysWhenOneCanNeverFit(Kind kind) {
        policy(budget(kind, 200, "tokens: total"));

        Reply never = begin(CHAT, prompt(1000, "")).join();

        assertThat(List.of(never.status(), never.header("Retry-After"), never.header("x-should-retry")))
                .containsExactly(413, "", "false");
        assertThat(never.json("detail").toString()).contains("can never pass");
        assertThat(begin(CHAT, stream(40, 4096)).join().status()).isEqualTo(200);
        assertThat(begin(CHAT, prompt(40, "")).join().status()).isEqualTo(200);
    }

    @Test
    void ofTwoDeclaredMaximaTheLargerIsReserved() {
        policy(budget(Kind.RATE, LARGE, "tokens: output"));

        assertThat(begin(CHAT, prompt(100, "\"max_tokens\":10,\"max_completion_tokens\":3000,"))
                        .join()
                        .header("X-RateLimit-Remaining"))
                .isEqualTo("7000");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPENAI_CHAT", "OLLAMA"})
    void aClientThatLeavesPaysForItsInputAndWhatWasStreamed(ModelFormat format) throws IOException {
        bothKinds("tokens: total");

        try (Raw client = open(format.path, stream(1000, 5000), "X-Mode: hold", "X-Output: 40")) {
            client.awaitLines(" the", 20); // They come although the response has not ended.
        }
        awaitSpent(990, 1015);

        Raw impatient = open(format.path, stream(1000, 5000), "X-Mode: mute");
        try (impatient) {
            await().until(() -> MODEL.calls.size() == 2);
        }
        awaitSpent(1960, 2005);
        assertThat(figure("estimatedCharges")).isEqualTo(2);
    }

    @Test
    void aFailureBeforeAnyOutputCostsNothingAndAStreamWithNoUsageAnEstimate() {
        bothKinds("tokens: total");

        assertThat(begin(CHAT, stream(1000, 5000), "X-Mode", "fail").join().status())
                .isEqualTo(500);
        assertThat(begin("/dead", stream(1000, 1000)).join().status()).isEqualTo(500);
        assertThat(gateway().get("/v1/models").status()).isEqualTo(200);
        awaitSpent(0, 0);

        begin(CHAT, stream(1000, 5000), "X-Mode", "bare", "X-Output", "300").join();
        awaitSpent(1270, 1310);
        assertThat(begin(CHAT, stream(1000, 5000), "X-Mode", "cut", "X-Output", "300"))
                .failsWithin(Duration.ofSeconds(10));
        awaitSpent(2390, 2470);
        assertThat(figure("estimatedCharges")).isEqualTo(2);
    }

    @Test
    void aClientThatLeavesAtTheFinishReasonPaysTheUsageThatFollowsOrSoonAnEstimate() throws IOException {
        bothKinds("tokens: total");
        String body = prompt(400, "\"stream\":true,");
        try (Raw client = open(CHAT, body, "X-Mode: late")) {
            client.awaitLines("\"finish_reason\":\"stop\"", 1);
            client.hangUp();
            client.awaitClose();
        }
        MODEL.releaseAll();
        awaitSpent(430, 430);
        assertThat(figure("estimatedCharges")).isZero();

        try (Raw client = open(CHAT, body, "X-Mode: late")) {
            client.awaitLines("\"finish_reason\":\"stop\"", 1);
        }
        await().until(() -> figure("estimatedCharges") == 1);
        awaitSpent(820, 880);
    }

    private String job(String status, String usage) {
        return "{'id':'resp_" + name + "','status':'" + status + "','usage':" + usage + "}";
    }

    private void read(String answer) {
        assertThat(gateway()
                        .get("/v1/responses/resp_" + name, "X-Answer", answer)
                        .status())
                .isEqualTo(200);
    }

    @Test
    void readingAResultAgainIsFreeEvenOnceTheBudgetIsSpent() {
        policy(budget(Kind.QUOTA, 500, "tokens: total"));
        String done = job("completed", "{'input_tokens':100,'output_tokens':400}");
        begin("/v1/responses", prompt(100, ""), "X-Answer", done).join();
        await().until(() -> gateway().get("/quota").number("quotas/0/used") == 500);

        List.of(done, done, done).forEach(this::read);
        assertThat(Stream.of("/v1/models", "/v1/files/f1/content", "/v1/other")
                        .map(path -> gateway().get(path).status()))
                .containsExactly(200, 200, 429);

        await().during(Duration.ofMillis(300))
                .until(() -> gateway().get("/quota").number("quotas/0/used") == 500);
    }

    private void startJob() {
        begin(
                        "/v1/responses",
                        prompt(100, "\"background\":true,\"max_output_tokens\":2000,"),
                        "X-Answer",
                        job("queued", "null"))
                .join();
    }

    @Test
    void aBackgroundJobCountsItsReservationUntilItsResultSettlesItOnce() {
        bothKinds("tokens: total");
        startJob();
        read(job("in_progress", "null"));
        awaitSpent(2080, 2120);

        String done = job("completed", "{'input_tokens':100,'output_tokens':400}");
        List.of(done, done, done).forEach(this::read);
        await().during(Duration.ofMillis(600))
                .untilAsserted(() -> assertThat(spent()).containsOnly(500L));
    }

    @Test
    @Tag("slow")
    void aBackgroundJobIsSettledWhileTheUsageFileCannotBeWritten() throws SQLException {
        Assumptions.assumeFalse(onRedis());
        bothKinds("tokens: total");
        String file = gateway().context.getEnvironment().getProperty("headgate.usage.file");
        try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement lock = other.createStatement()) {
            lock.execute("BEGIN IMMEDIATE");
            startJob();
            awaitSpent(2080, 2120);

            read(job("completed", "{'input_tokens':100,'output_tokens':400}"));
            await().atMost(Duration.ofSeconds(40))
                    .untilAsserted(() -> assertThat(spent()).containsOnly(500L));
        }
    }

    @Test
    void workWhoseUsageDoesNotPassTheGatewayIsRefusedWithTheReason() throws IOException {
        bothKinds("tokens: total");
        for (String path : List.of("/v1/batches", "/v1/messages/Batches/", "/v1/realtime/client_secrets")) {
            Reply reply = begin(path, "{}").join();
            assertThat(reply.status()).isEqualTo(400);
            assertThat(reply.json("error/message").toString()).contains("cannot learn what");
        }
        try (Raw socket = new Raw(
                gateway().port,
                "127.0.0.1",
                "GET /live/socket",
                "Upgrade: websocket",
                "Connection: Upgrade",
                "Sec-WebSocket-Version: 13",
                "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==")) {
            assertThat(socket.status()).isEqualTo(400);
        }
        assertThat(MODEL.calls).isEmpty();
    }

    @Test
    void aBodyInZstdIsRead() throws IOException {
        policy(budget(Kind.RATE, LARGE, "tokens: output"));
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream zstd = new ZstdOutputStream(packed)) {
            zstd.write(stream(5000, 3000).getBytes(UTF_8));
        }
        Function<byte[], Reply> send = body -> Gateway.begin(gateway()
                        .request(CHAT, "Content-Encoding", "zstd", "Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofByteArray(body)))
                .join();

        assertThat(send.apply(packed.toByteArray()).header("X-RateLimit-Remaining"))
                .isEqualTo("7000");
        assertThat(send.apply(Arrays.copyOf(packed.toByteArray(), 20)).status()).isEqualTo(400);
    }

    @Test
    void aRetriedOrForwardedCallIsChargedOnce() {
        bothKinds("tokens: total");

        assertThat(begin("/retry" + CHAT, stream(400, 50), "X-Mode", "fail-once")
                        .join()
                        .status())
                .isEqualTo(200);
        assertThat(begin("/alias", stream(400, 50)).join().status()).isEqualTo(200);

        awaitSpent(840, 840);
        assertThat(MODEL.calls)
                .extracting(ModelServer.Call::body)
                .containsOnly(stream(400, 50))
                .hasSize(3);
    }

    @ParameterizedTest
    @EnumSource
    void twoHundredParallelStreamsUseABudgetWithoutOverdrawingIt(Kind kind) {
        long size = 300_000;
        policy(
                kind == Kind.QUOTA
                        ? budget(kind, size, "tokens: total")
                        : "rate-limits: [{selectors: [ip], charge.tokens: total, windows: [{requests: " + size
                                + ", per: 700d}]}]");
        streamUntilSpent("m");
        assertThat((double) MODEL.calls.stream()
                                .mapToLong(ModelServer.Call::tokens)
                                .sum()
                        / size)
                .isBetween(0.9, 1.05);
    }
}
