package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import io.github.headgate.internal.body.HeldBodies;
import io.github.headgate.testing.Compression;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.netty.ByteBufFlux;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;

class BodySelectorTest extends ModelGateways {

    private static final String BY_EMAIL =
            "{selectors: ['body:email'], ignore-case: true, windows: [{requests: 2, per: 1h}]}";

    private Reply form(String path, String text) {
        return Gateway.begin(gateway()
                        .request(path, "Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString(text)))
                .join();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/login", "/routed"})
    void anAddressHasOneBudgetInJsonAndInFormsAndTheHandlerStillGetsTheBody(String path) {
        policy("rate-limits: [" + BY_EMAIL + "]");

        List<Reply> replies = List.of(
                begin(path, "{\"email\": \"pat@example.com\"}").join(),
                form(path, "email=+PAT%40example.com"),
                begin(path, "{\"Email\": \"pat@example.com\"}").join(),
                form(path, "email=sam"));

        assertThat(replies).extracting(Reply::status).containsExactly(200, 200, 429, 200);
        assertThat(
                        path.equals("/login")
                                ? replies.stream().map(Reply::body)
                                : MODEL.calls.stream().map(ModelServer.Call::body))
                .anyMatch(body -> body.contains("pat@example.com"))
                .anyMatch(body -> body.contains("PAT"));
        assertThat(gateway().endpoint("/" + name).body()).contains("body:email").doesNotContain("example.com");
    }

    @Test
    void aBadBodyPaysTheLimitsThatNeedNoneAndOverThoseNoBodyIsRead() throws IOException {
        policy("rate-limits: [" + BY_EMAIL + ", {selectors: [ip], windows: [{requests: 5, per: 1h}]}]");
        assertThat(Stream.generate(() -> form("/x", "email=pat").status()).limit(4))
                .containsExactly(200, 200, 429, 429);

        Reply twice = begin("/x", "{\"email\": \"a\", \"email\": \"b\"}").join();
        assertThat(List.of(twice.status(), twice.json("detail"), twice.header("Retry-After")))
                .containsExactly(400, "The request's body has a field twice.", "");
        assertThat(begin("/x", "{\"email\": ").join().status()).isEqualTo(400);
        for (int status : List.of(413, 429)) {
            try (Raw client = new Raw(
                    gateway().port,
                    "127.0.0.1",
                    "POST /x",
                    "Content-Length: " + (status == 413 ? 100_000_000 : 1000))) {
                assertThat(client.status()).isEqualTo(status);
            }
        }
        assertThat(MODEL.calls).hasSize(2);
    }

    @Test
    void theQueryCountsBesideJsonAndMayNotNameAnotherAccount() {
        policy("rate-limits: [" + BY_EMAIL + "]");

        assertThat(Stream.of("{\"email\": \"decoy\"}", "{\"email\": \"ann\"}", "{}", "{}")
                        .map(json -> begin("/x?email=ann", json).join().status()))
                .containsExactly(400, 200, 200, 429);
        assertThat(MODEL.calls).hasSize(2);
    }

    @Test
    void aBatchOfCallsIsRefusedIfAnyHasTheField() {
        policy("rate-limits: [{selectors: ['body:params.name'], windows: [{requests: 2, per: 1h}]}]");
        String call = "{\"method\": \"tools/call\", \"params\": {\"name\": \"deploy\"}}";
        String ping = "{\"method\": \"ping\", \"params\": {}}";

        assertThat(Stream.of(Collections.nCopies(8, call), List.of(ping, call), List.of(ping, ping))
                        .map(batch -> begin("/x", batch.toString()).join().status()))
                .containsExactly(400, 400, 200);
        assertThat(MODEL.calls).hasSize(1);
    }

    @Test
    void aDryRunJudgesACompressedBodyAndALocalFormAndGivesTheirMemoryBack() {
        policy("dry-run: true, rate-limits: [" + BY_EMAIL + "]");
        HttpRequest.Builder compressed = gateway()
                .request("/x", "Content-Type", "application/json", "Content-Encoding", "gzip")
                .POST(HttpRequest.BodyPublishers.ofByteArray(Compression.encode("gzip", "{\"email\": \"ann\"}")));

        assertThat(Stream.of(
                        Gateway.begin(compressed).join(),
                        Gateway.begin(compressed).join(),
                        form("/login", "email=ann")))
                .extracting(Reply::status)
                .containsOnly(200);
        await().until(() -> figure("wouldReject") == 1 && HeldBodies.bytes() == 0);
    }

    @Test
    void aPromptWithALargeImageIsSelectedByItsModelAndArrivesWhole() {
        policy(
                "quotas: [{name: NAME, selectors: ['body:model'], limit: 5000, per: year, charge.tokens: total}]",
                "reveal: ['body:model']");
        String json = "{\"messages\":[{\"images\":[\"" + "QUJD".repeat(5 << 20) + "\"]}],\"model\":\"vision\"}";

        assertThat(Gateway.begin(gateway()
                                .request("/x", "Content-Type", "application/json")
                                .expectContinue(true)
                                .POST(HttpRequest.BodyPublishers.ofInputStream(
                                        () -> new ByteArrayInputStream(json.getBytes(StandardCharsets.UTF_8)))))
                        .join()
                        .status())
                .isEqualTo(200);

        assertThat(MODEL.calls.get(0).body().equals(json)).isTrue();
        assertThat(gateway().endpoint("/reports/usage").each("usage", "key")).contains("vision");
        assertThat(gateway().get("/actuator/configprops/headgate").body()).contains("body:model", "cachedInput");
        assertThat(gateway().get("/actuator/metrics/headgate.charges.estimated").number("measurements/0/value"))
                .isOne();
    }

    @Test
    void aPolicyThatNeedsNoBodyLeavesItAlone() {
        policy("in-flight: [{selectors: [ip], limit: 1}]");

        assertThat(Stream.of("/x", "/x", "/login", "/login")
                        .map(path -> form(path, "email=a&email=b").status()))
                .containsOnly(200);
    }

    @Test
    void aBodyIsReadOverHttp2AndUnderARoutesOwnCaching() {
        policy("rate-limits: [" + BY_EMAIL + "]");
        HttpClient http2 = HttpClient.create()
                .protocol(HttpProtocol.H2C)
                .headers(headers -> headers.set("Content-Type", "application/json"));

        assertThat(Stream.of("/x", "/retry/x", "/x")
                        .map(path -> http2.post()
                                .uri("http://127.0.0.1:" + gateway().port + path)
                                .send(ByteBufFlux.fromString(Flux.just("{\"email\":", "\"h2\"}")))
                                .response()
                                .block()
                                .status()
                                .code()))
                .containsExactly(200, 200, 429);
        assertThat(MODEL.calls).extracting(ModelServer.Call::body).containsOnly("{\"email\":\"h2\"}");
    }
}
