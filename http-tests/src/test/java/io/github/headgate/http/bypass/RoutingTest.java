package io.github.headgate.http.bypass;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.SharedGateway;
import io.github.headgate.http.Upstreams;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No way through the gateway's routes escapes a limit. */
class RoutingTest extends SharedGateway {

    private static final String ONE_AT_A_TIME = "concurrency: {algorithm: fixed, initial-limit: 1}";

    @Test
    void r2AForwardMeetsTheSecondRoutesPoliciesAndPaysEachPolicyOnce() {
        policy(limit("ip", 3), "policies.inner: {" + limit("ip", 2) + "}", "routes.b.policies: [inner]");

        assertThat(GATEWAY.get("/alias").header("X-RateLimit-Remaining")).isEqualTo("1");
        assertThat(GATEWAY.statuses(4, "/alias")).containsExactly(200, 429, 429, 429);

        assertThat(Upstreams.calls()).isEqualTo(2);
        // The refused ones have had their share of the outer policy back.
        assertThat(GATEWAY.statuses(2, "/a")).containsExactly(200, 429);
    }

    @Test
    void r7TheHeadersOfAForwardDescribeTheTighterOfBothRoutes() {
        policy(limit("ip", 2), "policies.inner: {" + limit("ip", 9) + "}", "routes.b.policies: [inner]");

        assertThat(GATEWAY.get("/alias").header("X-RateLimit-Limit")).isEqualTo("2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/live-alias", "/dynamic"})
    void c1ARouteThatNamesNoUpstreamStillTakesAPermitForTheOneItReaches(String path) {
        policy("concurrency: {algorithm: fixed, initial-limit: 3}");

        List<CompletableFuture<Reply>> replies = Stream.generate(() -> Gateway.begin(GATEWAY.request(path)))
                .limit(20)
                .toList();

        Awaitility.await()
                .until(() -> replies.stream().filter(CompletableFuture::isDone).count() == 17);
        Upstreams.awaitHeld(3);
        Upstreams.release();
        assertThat(replies.stream().filter(reply -> reply.join().status() == 200))
                .hasSize(3);
    }

    @Test
    void c2AnUploadThatTheUpstreamIsSlowToReadKeepsItsPermit() throws IOException {
        // It accepts connections, and never reads.
        try (ServerSocket deaf = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                Gateway gateway = Gateway.start(
                        "spring.cloud.gateway.server.webflux.routes: [{id: a, uri: 'http://127.0.0.1:"
                                + deaf.getLocalPort() + "', predicates: ['Path=/a']}]",
                        "headgate: {global-policies: [p], policies.p: {" + ONE_AT_A_TIME
                                + ", concurrency.scope: policy}}")) {
            CompletableFuture<Reply> upload = Gateway.begin(
                    gateway.request("/a").POST(HttpRequest.BodyPublishers.ofByteArray(new byte[30 << 20])));
            Awaitility.await().until(() -> gateway.figure("concurrency/p/inFlight") == 1);

            Awaitility.await()
                    .during(Duration.ofMillis(1800))
                    .until(() -> gateway.get("/a").status() == 503);

            upload.cancel(true);
        }
    }
}
