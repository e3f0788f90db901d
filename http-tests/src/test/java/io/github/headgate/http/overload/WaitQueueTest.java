package io.github.headgate.http.overload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WaitQueueTest extends OverloadGateway {

    private static final String ONE_AT_A_TIME = "concurrency: {algorithm: fixed, initial-limit: 1, max-wait: 100ms}";
    private static final String TWO_AN_HOUR = ", rate-limits: [{selectors: [ip], windows: [{requests: 2, per: 1h}]}]";

    private static void fill() {
        CompletableFuture<Reply> unused = send("/hold");
        ONE.awaitHeld(1);
    }

    private static CompletableFuture<Reply> joinTheQueue(int place, String path, String... headers) {
        CompletableFuture<Reply> reply = send(path, headers);
        awaitFigure("concurrency/one/waiting", place);
        return reply;
    }

    @Test
    void c9WaitersGoInOrderAsPermitsComeBack() {
        policy(ONE_AT_A_TIME);
        fill();
        CompletableFuture<Reply> first = joinTheQueue(1, "/first");
        CompletableFuture<Reply> second = joinTheQueue(2, "/second");
        assertThat(GATEWAY.get("/actuator/metrics/headgate.concurrency.waiting").number("measurements/0/value"))
                .isEqualTo(2);
        assertThat(GATEWAY.figure("concurrency/one/maxWaitMs")).isEqualTo(100);

        ONE.releaseOne();

        assertThat(List.of(first.join().status(), second.join().status())).containsOnly(200);
        assertThat(ONE.seen).containsExactly("/hold", "/first", "/second");
        assertThat(GATEWAY.figure("allowed")).isEqualTo(3);
    }

    @Test
    void c9ABetterPriorityGoesFirst() {
        policy(ONE_AT_A_TIME, "policies.low: {priority: sheddable, when.paths: [/low]}", "routes.one.policies: [low]");
        fill();
        CompletableFuture<Reply> low = joinTheQueue(1, "/low");
        CompletableFuture<Reply> normal = joinTheQueue(2, "/normal");

        ONE.releaseOne();

        assertThat(List.of(low.join().status(), normal.join().status())).containsOnly(200);
        assertThat(ONE.seen).containsExactly("/hold", "/normal", "/low");
    }

    @Test
    void c9AWaitThatRunsOutIsShedAndSpendsNothing() {
        policy(ONE_AT_A_TIME + TWO_AN_HOUR);
        fill();
        CompletableFuture<Reply> waiting = joinTheQueue(1, "/late");

        Time.pass(Duration.ofMillis(100));

        assertThat(waiting.join().status()).isEqualTo(503);
        assertThat(GATEWAY.figure("shed")).isEqualTo(1);
        ONE.releaseOne();
        assertThat(GATEWAY.statuses(2, "/next")).containsExactly(200, 429);
    }

    @Test
    void r6ARequestOverItsRateDoesNotWaitAndOneThatGetsOverItWhileWaitingReturnsItsPermit() {
        policy(ONE_AT_A_TIME + TWO_AN_HOUR);
        fill();
        CompletableFuture<Reply> first = joinTheQueue(1, "/hold/first");
        CompletableFuture<Reply> second = joinTheQueue(2, "/second");
        ONE.releaseOne();
        ONE.awaitHeld(1);

        assertThat(GATEWAY.get("/third").status()).isEqualTo(429);
        ONE.releaseOne();

        assertThat(List.of(first.join().status(), second.join().status())).containsExactly(200, 429);
        awaitFigure("concurrency/one/inFlight", 0);
    }

    @Test
    void c9ACallerThatLeavesIsDroppedAndNeverReachesTheUpstream() throws IOException {
        policy(ONE_AT_A_TIME);
        fill();
        Raw client = new Raw(GATEWAY.port, "127.0.0.1", "GET /abandoned");
        awaitFigure("concurrency/one/waiting", 1);

        client.close();

        awaitFigure("concurrency/one/waiting", 0);
        ONE.releaseOne();
        assertThat(GATEWAY.get("/next").status()).isEqualTo(200);
        assertThat(ONE.seen).containsExactly("/hold", "/next");
    }

    @Test
    void anUploadWaitsUnreadAndThenGoesThrough() {
        policy(ONE_AT_A_TIME);
        fill();
        CompletableFuture<Reply> upload = Gateway.begin(
                GATEWAY.request("/upload").POST(HttpRequest.BodyPublishers.ofByteArray(new byte[1 << 22])));
        awaitFigure("concurrency/one/waiting", 1);

        ONE.releaseOne();

        assertThat(upload.join().status()).isEqualTo(200);
    }

    @Test
    void c8ADryRunNeverWaits() {
        policy("dry-run: true, " + ONE_AT_A_TIME);
        fill();

        assertThat(GATEWAY.get("/other").status()).isEqualTo(200);
        assertThat(GATEWAY.figure("wouldReject")).isEqualTo(1);
    }

    @Test
    void g2AWaiterOutlivesAReloadThatEndsWaitingForOthers() {
        policy(ONE_AT_A_TIME);
        fill();
        CompletableFuture<Reply> waiting = joinTheQueue(1, "/old");

        GATEWAY.reload("headgate: {global-policies: [p], services.one.uris: ['http://" + ONE.authority()
                + "'], policies.p.concurrency: {algorithm: fixed, initial-limit: 1, max-wait: 0s}}");

        assertThat(GATEWAY.get("/new").status()).isEqualTo(503);
        ONE.releaseOne();
        assertThat(waiting.join().status()).isEqualTo(200);
    }
}
