package io.github.headgate.http.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Raw;
import io.github.headgate.http.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** In-flight limits, and waiting for a turn or a place. {@link FleetWaitingTest} runs the same through three instances. */
class WaitingTest extends ModelGateways {

    private static String paced(String window, String maxWait) {
        return "rate-limits: [{selectors: [], max-wait: " + maxWait + ", windows: [{" + window + ", burst: 1}]}]";
    }

    private List<CompletableFuture<Reply>> atOnce(int calls, String... headers) {
        return Stream.generate(() -> Gateway.begin(gateway().request("/x", headers)))
                .limit(calls)
                .toList();
    }

    private static List<Integer> statuses(List<CompletableFuture<Reply>> calls) {
        return calls.stream().map(call -> call.join().status()).toList();
    }

    private static long mostWithin(Duration span) {
        return MODEL.calls.stream()
                .mapToLong(first -> MODEL.calls.stream()
                        .filter(call -> call.nanos() >= first.nanos() && call.nanos() - first.nanos() < span.toNanos())
                        .count())
                .max()
                .orElseThrow();
    }

    /** A first call that is slow to load its classes would reach the provider late, and so close to the next. */
    private void warmUp() {
        policy(paced("requests: 200, per: 1s", "3s"));
        statuses(atOnce(50));
        MODEL.calls.clear();
    }

    @Test
    void twentyFiveCallsAtOnceAllSucceedAtTheProvidersPace() {
        warmUp();
        policy(paced("requests: 10, per: 1s", "3s"));

        assertThat(statuses(atOnce(25))).containsOnly(200);
        assertThat(mostWithin(Duration.ofSeconds(1))).isLessThanOrEqualTo(11);
        assertThat(figure("waiting")).isZero();
    }

    @Test
    void aTurnThatDoesNotComeInTimeIsRefusedAtOnceAndOneThatIsLeftIsGivenBack() throws IOException {
        policy(paced("requests: 1, per: 1m", "150s")
                + ", concurrency: {scope: policy, algorithm: fixed, max-limit: 1}");
        assertThat(gateway().get("/x").status()).isEqualTo(200);
        assertThat(gateway().get("/x", "x-stainless-timeout", "30").status()).isEqualTo(429);

        Raw first = open("/x", "");
        Raw second = open("/x", "");
        try (first;
                second) {
            await().until(() -> figure("waiting") == 2);
            assertThat(gateway().get("/x").status()).isEqualTo(429);
            assertThat(figure("concurrency/" + name + "/inFlight")).isZero();
        }

        await().untilAsserted(() -> assertThat(Long.parseLong(
                        gateways().get(0).get("/x", "x-stainless-timeout", "1").header("Retry-After")))
                .isBetween(30L, 60L));
        assertThat(figure("waiting")).isZero();
        assertThat(MODEL.calls).hasSize(1);
    }

    @Test
    void turnsComeInOrder() {
        policy(paced("requests: 1, per: 700ms", "10s"));
        gateway().get("/0");

        List<CompletableFuture<Reply>> calls = new ArrayList<>();
        for (int i = 1; i <= 3; i++) {
            calls.add(Gateway.begin(gateway().request("/" + i)));
            await().pollInterval(Duration.ofMillis(10))
                    .until(() -> figure("waiting") + figure("allowed") > calls.size());
        }

        assertThat(statuses(calls)).containsOnly(200);
        assertThat(MODEL.calls).extracting(ModelServer.Call::target).containsExactly("/0", "/1", "/2", "/3");
    }

    @Test
    void clientsThatWaitUnderTheirOwnLimitsDoNotReachTheProviderTogether() {
        warmUp();
        policy(
                "rate-limits: [{selectors: ['header:X-Client'], max-wait: 5s, windows: [{requests: 1, per: 2s}]}, {selectors: [route], max-wait: 5s, windows: [{requests: 10, per: 1s, burst: 1}]}]");

        assertThat(statuses(IntStream.range(0, 8)
                        .mapToObj(client -> atOnce(2, "X-Client", "c" + client))
                        .flatMap(List::stream)
                        .toList()))
                .containsOnly(200);
        assertThat(mostWithin(Duration.ofMillis(300))).isLessThanOrEqualTo(5);
    }

    @Test
    void eachCustomerHasItsPlacesUntilTheBodyEndsHoweverItEnds() throws IOException {
        policy("in-flight: [{selectors: [consumer], limit: 2}]");
        String[] acme = {"Authorization", "Bearer acme-key"};
        CompletableFuture<Reply> first = begin(CHAT, stream(40, 9), "X-Mode", "hold", acme[0], acme[1]);

        try (Raw second = open(CHAT, stream(40, 9), "X-Mode: hold", "Authorization: bearer acme-key")) {
            assertThat(second.status()).isEqualTo(200);
            MODEL.awaitHeld(2);
            Reply refused = gateway().get("/x", acme);
            assertThat(List.of(refused.status(), refused.header("Retry-After"))).containsExactly(429, "1");
            assertThat(gateway().get("/x", "Authorization", "Bearer old-key").status())
                    .isEqualTo(200);
        }
        await().until(() -> gateway().get("/x", acme).status() == 200);
        assertThat(first).isNotDone();

        // One place is left, and each of these must find it free at once.
        Gateway one = gateways().get(0);
        await().until(() -> one.get("/x", acme).status() == 200);
        assertThat(one.statuses(3, "/dead", acme)).containsOnly(500);
        assertThat(one.statuses(100, "/x", acme)).containsOnly(200);
    }

    @Test
    void aRequestWaitsForAPlaceInOrderAndNoLongerThanItMay() throws IOException {
        policy("in-flight: [{selectors: [ip], limit: 1, max-wait: 1m}]");
        CompletableFuture<Reply> running = begin(CHAT, stream(40, 9), "X-Mode", "hold");
        MODEL.awaitHeld(1);
        Gateway other = gateway();
        assertThat(other.get("/x", "x-stainless-timeout", "1").status()).isEqualTo(429);

        List<CompletableFuture<Reply>> calls = new ArrayList<>();
        Raw leaving = new Raw(other.port, "127.0.0.1", "GET /left");
        try (leaving) {
            for (int i = 1; i <= 3; i++) {
                calls.add(Gateway.begin(other.request("/" + i)));
                await().until(() -> figure("waiting") == calls.size() + 1);
            }
        }
        await().until(() -> figure("waiting") == 3);
        MODEL.releaseOne();
        running.join();

        assertThat(statuses(calls)).containsOnly(200);
        assertThat(MODEL.calls).extracting(ModelServer.Call::target).containsExactly(CHAT, "/1", "/2", "/3");
    }

    @Test
    void aDryRunMakesNobodyWaitAndReadsBodiesWithoutRefusingAny() {
        policy("dry-run: true, in-flight: [{selectors: ['body:model'], limit: 1, max-wait: 1m}], "
                + paced("requests: 1, per: 1m", "10m"));
        CompletableFuture<Reply> running = begin(CHAT, stream(40, 9), "X-Mode", "hold");
        MODEL.awaitHeld(1);

        assertThat(begin(CHAT, prompt(40, "")).join().status()).isEqualTo(200);
        assertThat(begin("/x", "{\"model\": ").join().status()).isEqualTo(200);
        assertThat(begin(CHAT, prompt(40, "").replace("\"m\"", "\"other\""))
                        .join()
                        .status())
                .isEqualTo(200);

        assertThat(MODEL.calls.get(2).body()).isEqualTo("{\"model\": ");
        assertThat(figure("wouldReject")).isEqualTo(2);
        assertThat(running).isNotDone();
    }
}
