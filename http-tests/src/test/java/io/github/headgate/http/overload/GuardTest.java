package io.github.headgate.http.overload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the gateway tells the laws of a request: its client, its endpoint, and that its caller left. */
class GuardTest extends OverloadGateway {

    private static final String GUARD = "concurrency: {algorithm: capacity, fair-share: [credential]}";

    private static void answerAfter(Duration time, String path, int client) {
        CompletableFuture<Reply> reply = send(path, from(client));
        ONE.awaitHeld(1);
        Time.pass(time);
        ONE.releaseOne();
        reply.join();
    }

    private static void leaveAfter(Duration time, int client) throws IOException {
        Raw caller = new Raw(GATEWAY.port, "127.0.0.1", "GET /hold/7", "X-Forwarded-For: 192.0.2." + client);
        ONE.awaitHeld(1);
        Time.pass(time);
        caller.close();
        awaitFigure("concurrency/one/inFlight", 0);
        ONE.releaseOne();
    }

    @Test
    void aColdGuardPassesABurstWholeWithinThreeLatencies() {
        policy(GUARD);

        List<CompletableFuture<Reply>> replies =
                IntStream.range(0, 200).mapToObj(i -> send("/hold/" + i)).toList();
        ONE.awaitHeld(20);
        awaitFigure("concurrency/one/waiting", 180);
        IntStream.range(0, 20).forEach(answer -> ONE.releaseOne());
        ONE.awaitHeld(60);
        IntStream.range(0, 60).forEach(answer -> ONE.releaseOne());
        ONE.awaitHeld(120);
        assertThat(GATEWAY.endpoint("/p").json("concurrency/one/limiting")).isEqualTo(false);
        ONE.releaseAll();

        assertThat(replies).allMatch(reply -> reply.join().status() == 200);
    }

    @Test
    void aClientWhoseCallsAllFailDoesNotLimitAnother() {
        policy(GUARD);

        for (int i = 0; i < 100; i++) {
            Time.pass(Duration.ofMillis(10));
            GATEWAY.get("/orders/" + i + "?fail", from(66));
            assertThat(GATEWAY.get("/orders/" + i, from(1)).status()).isEqualTo(200);
        }
    }

    @Test
    void i6AnEndpointAtFaultIsNamedWithoutItsPath() {
        policy(GUARD);

        for (int i = 0; i < 100; i++) {
            Time.pass(Duration.ofMillis(10));
            GATEWAY.get("/reset/password?fail", from(i));
            assertThat(GATEWAY.get("/orders/" + i, from(i)).status()).isEqualTo(200);
        }

        Reply state = GATEWAY.endpoint("/p");
        assertThat(state.each("concurrency/one/atFault", "name"))
                .singleElement()
                .asString()
                .isEqualTo("one GET /reset/password");
        assertThat(state.json("concurrency/one/atFault/0/name"))
                .isEqualTo(GATEWAY.endpoint("/reports/explain?route=one&path=/reset/password")
                        .json("endpoint"));
    }

    @Test
    void c5CallersThatLeaveLateAreEvidenceButOneClientsDeparturesAreNot() throws IOException {
        policy("concurrency: {initial-limit: 8, decrease-factor: 0.5},"
                + " rate-limits: [{selectors: [], windows: [{requests: 1000, per: 1s}]}], adaptive.ewma-window: 1ms");
        IntStream.range(0, 5).forEach(client -> answerAfter(Duration.ofMillis(10), "/hold/" + client, client));

        leaveAfter(Duration.ofSeconds(2), 66);
        leaveAfter(Duration.ofSeconds(2), 66);
        assertThat(GATEWAY.figure("concurrency/one/limit")).isEqualTo(8);
        assertThat(GATEWAY.figure("factor")).isEqualTo(1);

        leaveAfter(Duration.ofSeconds(2), 1);
        leaveAfter(Duration.ofSeconds(2), 2);
        assertThat(GATEWAY.figure("concurrency/one/limit")).isLessThan(8);
        assertThat(GATEWAY.figure("factor")).isLessThan(1);
    }
}
