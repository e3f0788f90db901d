package io.github.headgate.http.overload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A limiter for each instance of an {@code lb://} service. */
class InstanceLimitTest extends OverloadGateway {

    private static final String ONE_EACH = "concurrency: {algorithm: fixed, initial-limit: 1, steer: true}";

    private static void hold(int inAll) {
        CompletableFuture<Reply> unused = send("/pair/hold");
        await().until(() -> ONE.held() + TWO.held() == inAll);
    }

    @Test
    void c10ARequestForAFullInstanceGoesToOneWithRoom() {
        policy(ONE_EACH);
        hold(1);
        HoldingUpstream free = ONE.held() == 0 ? ONE : TWO;

        assertThat(GATEWAY.statuses(6, "/pair/a")).containsOnly(200);

        assertThat(free.seen).hasSize(6);
        assertThat(GATEWAY.figure("allowed")).isEqualTo(7);
        assertThat(GATEWAY.figure("concurrency/pair/limit")).isEqualTo(2);
        assertThat(GATEWAY.figure("concurrency/pair/instances/" + free.authority() + "/inFlight"))
                .isZero();
    }

    @Test
    void r6ARequestThatFindsEveryInstanceFullIsShedAndGetsItsBudgetBack() {
        policy(ONE_EACH + ", rate-limits: [{selectors: [ip], windows: [{requests: 3, per: 1h}]}]");
        hold(1);
        hold(2);

        for (int i = 0; i < 3; i++) {
            Reply shed = GATEWAY.get("/pair/a");
            assertThat(shed.status()).isEqualTo(503);
            assertThat(shed.header("Retry-After")).isEqualTo("1");
            assertThat(shed.json("policy")).isEqualTo("p");
        }

        assertThat(List.of(GATEWAY.figure("allowed"), GATEWAY.figure("shed"))).containsExactly(2.0, 3.0);
        ONE.releaseAll();
        awaitFigure("concurrency/pair/inFlight", 1);
        assertThat(GATEWAY.statuses(2, "/pair/a")).containsExactly(200, 429);
    }

    @Test
    void neitherRetryNorACircuitBreakerNorSetStatusHidesSuchARefusal() {
        policy(ONE_EACH);
        hold(1);
        hold(2);

        assertThat(GATEWAY.get("/resilient/a").status()).isEqualTo(503);

        assertThat(ONE.seen.size() + TWO.seen.size()).isEqualTo(2);
        assertThat(GATEWAY.figure("shed")).isEqualTo(1);
    }

    @Test
    void eachTryOfARetryHoldsOneInstancesPermit() {
        policy(ONE_EACH);

        GATEWAY.get("/resilient/a?fail");

        assertThat(ONE.seen.size() + TWO.seen.size()).isEqualTo(3);
        assertThat(List.of(GATEWAY.figure("allowed"), GATEWAY.figure("shed"))).containsExactly(1.0, 0.0);
    }

    @Test
    void c9ARequestWaitsForAnInstanceAndOneThatLeavesIsDropped() throws IOException {
        policy(ONE_EACH.replace("}", ", max-wait: 1s}"));
        hold(1);
        hold(2);
        Raw leaving = new Raw(GATEWAY.port, "127.0.0.1", "GET /pair/abandoned");
        CompletableFuture<Reply> staying = send("/pair/a");
        awaitFigure("concurrency/pair/waiting", 2);
        assertThat(GATEWAY.figure("concurrency/pair/inFlight")).isEqualTo(2);

        leaving.close();
        awaitFigure("concurrency/pair/waiting", 1);
        ONE.releaseAll();
        TWO.releaseAll();

        assertThat(staying.join().status()).isEqualTo(200);
        assertThat(Stream.concat(ONE.seen.stream(), TWO.seen.stream())).doesNotContain("/pair/abandoned");
    }

    @Test
    void aLargeRequestThatWaitsForAnInstanceIsDroppedIfItLeavesAndOtherwiseArrivesWhole() throws IOException {
        policy(ONE_EACH.replace("}", ", max-wait: 1m}"));
        hold(1);
        hold(2);
        long before = ONE.received.get() + TWO.received.get();
        String body = "x".repeat(200_000);
        try (Raw leaving = new Raw(GATEWAY.port, "127.0.0.1", "POST /pair/abandoned", "Content-Length: 200000");
                Raw staying = new Raw(GATEWAY.port, "127.0.0.1", "POST /pair/a", "Content-Length: 200000")) {
            leaving.write(body);
            staying.write(body);
            awaitFigure("concurrency/pair/waiting", 2);

            leaving.hangUp();
            awaitFigure("concurrency/pair/waiting", 1);
            ONE.releaseAll();
            TWO.releaseAll();

            assertThat(staying.status()).isEqualTo(200);
        }
        assertThat(ONE.received.get() + TWO.received.get() - before).isEqualTo(body.length());
    }

    @Test
    void c6MaxLimitHoldsForTheServiceAsAWhole() {
        policy("concurrency: {algorithm: capacity, max-limit: 3}");
        hold(1);
        hold(2);
        hold(3);

        assertThat(GATEWAY.get("/pair/a").status()).isEqualTo(503);
    }

    @Test
    void withoutSteerAFixedLimitStaysTheServicesAsAWhole() {
        policy("concurrency: {algorithm: fixed, initial-limit: 1}");
        hold(1);

        assertThat(GATEWAY.statuses(2, "/pair/a")).containsOnly(503);
    }
}
