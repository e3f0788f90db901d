package io.github.headgate.http.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Programs;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One usage file, through the ends that a real process can come to. */
@Tag("slow")
class RestartTest {

    private static final int CLIENTS = 8;

    private final String yaml = Upstreams.oneRoute()
            + "management.endpoint.headgate.access: unrestricted\nheadgate: {global-policies: [p], usage: {path: /quota, file: '"
            + Programs.scratchFile("usage.db", "")
            + "'}, policies.p.quotas: [{name: calls, limit: 100000000, per: year}], consumers.pardoned.api-keys: [pardoned], consumers.banned.api-keys: [banned], consumers.acme: {api-keys: [key], anchor: "
            + LocalDate.now(ZoneOffset.UTC).minusDays(100) + "}}";

    private final AtomicLong sent = new AtomicLong();
    private final Queue<Long> answeredAt = new ConcurrentLinkedQueue<>();

    private GatewayProcess start() {
        GatewayProcess gateway = new GatewayProcess(GatewayProcess.loadedJars(), yaml);
        gateway.awaitRunning(GatewayProcess.loadedJars());
        return gateway;
    }

    private static long used(GatewayProcess gateway) {
        return (long) gateway.get("/quota", "X-API-Key", "key").number("quotas/0/used");
    }

    private static void ban(GatewayProcess gateway, String consumer, String duration) {
        Reply reply = gateway.post(
                "/actuator/headgate/overrides/ban",
                "{\"consumer\": \"%s\", \"duration\": \"%s\", \"reason\": \"r\"}".formatted(consumer, duration));
        assertThat(reply.body()).contains("\"changed\":true").doesNotContain("warning");
    }

    private static int statusOf(GatewayProcess gateway, String key) {
        return gateway.get("/quota", "X-API-Key", key).status();
    }

    private void sendUntilItIsGone(GatewayProcess gateway) {
        try {
            while (true) {
                sent.incrementAndGet();
                gateway.get("/x", "X-API-Key", "key");
                answeredAt.add(System.nanoTime());
            }
        } catch (CompletionException gone) {
            // The kill.
        }
    }

    @Test
    void aRollingRestartLosesNothingAndAKillAtMostASecondAndNoBan() throws InterruptedException {
        long killedAt;
        List<Thread> clients = new ArrayList<>();
        try (GatewayProcess first = start();
                GatewayProcess second = start()) {
            IntStream.range(0, 20).forEach(i -> (i % 2 == 0 ? first : second).get("/x", "X-API-Key", "key"));
            ban(first, "pardoned", "7d");
            await().until(() -> used(first) == 20 && used(second) == 20 && statusOf(second, "pardoned") == 403);
            IntStream.range(0, 5).forEach(i -> first.get("/x", "X-API-Key", "key"));
            first.stop();
            await().until(() -> used(second) == 25);

            IntStream.range(0, CLIENTS).forEach(i -> clients.add(new Thread(() -> sendUntilItIsGone(second))));
            clients.forEach(Thread::start);
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> answeredAt.size() > 500 && System.nanoTime() - answeredAt.peek() > 3e9);
            ban(second, "pardoned", "0s");
            ban(second, "banned", "7d");
            killedAt = System.nanoTime();
        }
        for (Thread client : clients) {
            client.join();
        }

        try (GatewayProcess third = start()) {
            long olderThanASecond =
                    answeredAt.stream().filter(time -> killedAt - time > 1e9).count();
            assertThat(used(third) - 25).isPositive().isBetween(olderThanASecond, sent.get());
            assertThat(statusOf(third, "banned")).isEqualTo(403);
            assertThat(statusOf(third, "pardoned")).isEqualTo(200);
        }
    }
}
