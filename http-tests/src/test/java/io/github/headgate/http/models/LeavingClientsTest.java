package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Logs;
import io.github.headgate.http.LongTimers;
import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import io.github.headgate.internal.body.HeldBodies;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that hang up or stall. {@link FleetLeavingClientsTest} runs the same through three instances. */
class LeavingClientsTest extends ModelGateways {

    private static final String CALLS_AND_TOKENS = "quotas: [{name: NAME-calls, limit: 1000, per: year},"
            + " {name: NAME-tokens, limit: 1000000, per: year, charge.tokens: total}]";

    private static final String ONE_PLACE = "in-flight: [{selectors: [ip], limit: 1, max-wait: 5m}]";
    private static final String ONE_PERMIT =
            "concurrency: {scope: policy, algorithm: fixed, max-limit: 1, max-wait: 5m}";
    private static final String ONE_TURN =
            "rate-limits: [{selectors: [ip], max-wait: 10m, windows: [{requests: 1, per: 1m}]}]";

    private List<Object> billed() {
        return gateway().get("/quota").each("quotas", "used");
    }

    private void awaitWaiting(int requests) {
        await().pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> assertThat(figure("waiting")).isEqualTo(requests));
    }

    private static void hangUp(List<Raw> clients) throws IOException {
        for (Raw client : clients) {
            client.hangUp();
        }
    }

    @Test
    void aClientThatHangsUpAtOnceDoesNotBlockTheQueueOfItsKey() throws IOException {
        Gateway one = gateway();
        one.get("/warm-up");
        policy("rate-limits: [{selectors: [ip], max-wait: 5s, windows: [{requests: 2, per: 1s, burst: 1}]}]");
        one.get("/x"); // So that the next has to wait.
        new Raw(one.port, "127.0.0.1", "GET /left").hangUp();

        List<CompletableFuture<Reply>> five =
                Stream.generate(() -> Gateway.begin(one.request("/x"))).limit(5).toList();

        assertThat(CompletableFuture.allOf(five.toArray(CompletableFuture<?>[]::new)))
                .succeedsWithin(Duration.ofSeconds(10));
        assertThat(five).map(call -> call.join().status()).containsOnly(200);
    }

    /** A request from each of twenty addresses in turn. */
    private List<Raw> send(int requests, String path, String... headers) throws IOException {
        List<Raw> clients = new ArrayList<>();
        for (int i = 0; i < requests; i++) {
            clients.add(new Raw(gateway().port, "127.0.0." + (1 + i % 20), "GET " + path, headers));
        }
        return clients;
    }

    @ParameterizedTest
    @ValueSource(strings = {ONE_PLACE, ONE_TURN})
    void thousandsOfClientsThatLeaveWhileTheyWaitCauseNoError(String limit) throws IOException {
        policy(limit);
        List<Raw> running = send(20, "/x", "X-Mode: mute");
        MODEL.awaitHeld(20);
        try (Logs logs = Logs.ofAll()) {
            for (int batch = 0; batch < 7; batch++) {
                List<Raw> waiting = send(80, "/left");
                awaitWaiting(80);
                for (int i = 0; i < 80; i++) {
                    new Raw(gateway().port, "127.0.0." + (1 + i % 20), "GET /left-at-once").hangUp();
                }
                hangUp(waiting);
                awaitWaiting(0);
            }
            hangUp(running);
            assertThat(logs.errors()).isEmpty();
        }
        assertThat(MODEL.calls).hasSize(20);
    }

    @ParameterizedTest
    @ValueSource(strings = {ONE_PLACE, ONE_TURN})
    void largeRequestsThatHangUpWhileTheyWaitAreDroppedAndBilledNothing(String limit) throws IOException {
        policy("when.paths: [/v1/**], " + limit + ", " + CALLS_AND_TOKENS);
        CompletableFuture<Reply> running = begin(CHAT, stream(40, 20), "X-Mode", "hold");
        MODEL.awaitHeld(1);
        List<Raw> clients =
                List.of(open(CHAT, prompt(50_000, "")), open(CHAT, prompt(50_000, "")), open(CHAT, prompt(50_000, "")));
        awaitWaiting(3);

        hangUp(clients);

        awaitWaiting(0);
        MODEL.releaseAll();
        running.join();
        await().untilAsserted(() -> assertThat(billed()).containsExactly(1, 60));
        assertThat(MODEL.calls).hasSize(1);
        assertThat(HeldBodies.bytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {ONE_PLACE, ONE_PERMIT})
    void aBodyThatNoPolicyReadsIsReadAheadWhileItWaitsAndArrivesWhole(String limit) throws IOException {
        policy(limit);
        Gateway one = gateway();
        CompletableFuture<Reply> running = Gateway.begin(one.request("/x", "X-Mode", "mute"));
        MODEL.awaitHeld(1);
        String large = prompt(50_000, "");
        Raw leaving = open(one, CHAT, large);
        try (leaving) {
            await().until(() -> HeldBodies.bytes() >= large.length());
        }
        await().until(() -> HeldBodies.bytes() == 0);

        try (Raw staying = open(one, CHAT, large)) {
            await().until(() -> HeldBodies.bytes() >= large.length());
            MODEL.releaseAll();
            assertThat(List.of(running.join().status(), staying.status())).containsOnly(200);
        }
        assertThat(MODEL.calls).extracting(ModelServer.Call::body).containsExactly("", large);
        await().until(() -> HeldBodies.bytes() == 0);
    }

    @Test
    void ofClientsThatSendAndCloseAtOnceOnlyThoseThatWereSentOnAreBilled() throws IOException {
        policy(CALLS_AND_TOKENS);
        for (int i = 0; i < 50; i++) {
            open(CHAT, prompt(40, ""), "X-Output: 0").hangUp();
        }
        begin(CHAT, prompt(40, ""), "X-Output", "0").join();

        await().during(Duration.ofMillis(500)).untilAsserted(() -> {
            int sentOn = MODEL.calls.size();
            List<Object> billed = billed();
            // A call may be cut off between the gateway's last write and the upstream's read.
            assertThat((int) billed.get(0)).isBetween(sentOn, sentOn + 2);
            assertThat((int) billed.get(1)).isBetween(40, 40 * (int) billed.get(0));
        });
    }

    @Test
    void aDryRunGivesBackTheMemoryOfAnUploadThatStallsAndLetsItGoOn() throws IOException {
        policy("dry-run: true, rate-limits: [{selectors: ['body:model'], windows: [{requests: 1, per: 1h}]}]");
        String json = prompt(50_000, "");
        try (LongTimers timers = new LongTimers();
                Raw client = new Raw(
                        gateway().port,
                        "127.0.0.1",
                        "POST " + CHAT,
                        "Content-Type: application/json",
                        "Content-Length: " + json.length())) {
            client.write(json.substring(0, 150_000));
            await().until(() -> HeldBodies.bytes() > 0);

            timers.expire();

            await().until(() -> HeldBodies.bytes() == 0 && figure("wouldReject") == 1);
            client.write(json.substring(150_000));
            assertThat(client.status()).isEqualTo(200);
            assertThat(MODEL.calls).extracting(ModelServer.Call::body).containsExactly(json);
        }
    }
}
