package io.github.headgate.http.bypass;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.SharedGateway;
import io.github.headgate.http.Upstreams;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** With a {@code filter-order} after the route's own filters, Headgate runs inside Retry and inside the response's writer. */
@ExtendWith(BlockingCallCheck.class)
class LateFilterOrderTest {

    private static Gateway gateway;

    @BeforeAll
    static void start() {
        gateway = Gateway.start("""
                headgate.filter-order: 10
                spring.cloud.gateway.server.webflux.routes:
                  - {id: retry, uri: "MOCK", predicates: ["Path=/retry"], filters: [Retry=2]}
                  - {id: live, uri: "LIVE", predicates: ["Path=/live/**"]}
                """.replace("MOCK", Upstreams.mock()).replace("LIVE", Upstreams.live()), "");
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static void oneAtATime(String more) {
        Upstreams.reset();
        gateway.run(
                "headgate: {global-policies: [p], policies.p: {concurrency: {algorithm: fixed, initial-limit: 1, scope: policy}, "
                        + more + "}}");
    }

    private static void awaitNoneInFlight() {
        await().until(() -> gateway.figure("concurrency/p/inFlight") == 0);
    }

    @Test
    void retryDoesNotSendWhatWasShed() {
        oneAtATime("");
        CompletableFuture<Reply> held = Gateway.begin(gateway.request("/live/hold"));
        Upstreams.awaitHeld(1);

        assertThat(gateway.statuses(3, "/retry")).containsOnly(503);

        Upstreams.release();
        held.join();
        assertThat(Upstreams.calls()).isZero();
    }

    @Test
    void a4ARetriedRequestPaysOnceAndEachTryIsAnOutcome() {
        oneAtATime(SharedGateway.limit("ip", 100) + ", adaptive: {error-threshold: 0}");
        Upstreams.answer(aResponse().withStatus(500));

        Reply reply = gateway.get("/retry");

        assertThat(Upstreams.calls()).isEqualTo(3);
        assertThat(reply.header("X-RateLimit-Remaining")).isEqualTo("99");
        assertThat(gateway.figure("allowed")).isEqualTo(1);
        assertThat(gateway.figure("errorRate")).isPositive();
        awaitNoneInFlight();
    }

    @Test
    void c2AStreamKeepsItsPermitToTheEndOfItsBody() {
        oneAtATime("concurrency.release-on: body");
        Stream<String> events = Gateway.CLIENT
                .sendAsync(gateway.request("/live/events").build(), HttpResponse.BodyHandlers.ofLines())
                .join()
                .body();

        assertThat(gateway.get("/live/events").status()).isEqualTo(503);

        Upstreams.release();
        assertThat(events).contains("data: last");
        awaitNoneInFlight();
    }
}
