package io.github.headgate.http.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real process gets SIGTERM while requests wait, under limits of both stores. */
@Tag("slow")
class ShutdownTest {

    private static final String POLICY = """
              STORE:
                when.paths: [/STORE/**]
                rate-limits: [{selectors: [ip], store: STORE, max-wait: 10m, windows: [{requests: 1, per: 2m}]}]
                quotas: [{name: STORE, store: STORE, limit: 100, per: year}]
            """;

    private static final String SETTINGS = """
            spring.data.redis.port: %d
            headgate:
              redis.timeout: 5s
              usage.file: %s
              global-policies: [local, redis, soon]
            headgate.policies:
              soon: {when.paths: [/soon], rate-limits: [{selectors: [ip], max-wait: 1m, windows: [{requests: 1, per: 3s}]}]}
            """;

    private static void awaitWaiting(GatewayProcess gateway, String policy, int requests) {
        await().until(() -> gateway.get("/actuator/headgate/" + policy).number("waiting") == requests);
    }

    @Test
    void thoseWhoseTurnCannotComeInTimeAreToldAtOnceAndNotBilled() {
        try (RedisServer redis = new RedisServer()) {
            String yaml = Upstreams.oneRoute() + "server.shutdown: graceful\n"
                    + SETTINGS.formatted(redis.port(), Programs.scratchFile("usage.db", ""))
                    + POLICY.replace("STORE", "local") + POLICY.replace("STORE", "redis");
            try (GatewayProcess gateway = new GatewayProcess(GatewayProcess.loadedJars(), yaml)) {
                gateway.awaitRunning(GatewayProcess.loadedJars());
                assertThat(Stream.of("/local/x", "/redis/x").map(gateway::get))
                        .extracting(Reply::status)
                        .containsOnly(200);
                List<CompletableFuture<Reply>> late = Stream.of("/local/1", "/local/2", "/redis/1", "/redis/2")
                        .map(path -> Gateway.begin(gateway.request(path)))
                        .toList();
                awaitWaiting(gateway, "local", 2);
                awaitWaiting(gateway, "redis", 2);
                gateway.get("/soon");
                CompletableFuture<Reply> soon = Gateway.begin(gateway.request("/soon"));
                awaitWaiting(gateway, "soon", 1);

                CompletableFuture<Void> stopped = CompletableFuture.runAsync(gateway::stop);

                assertThat(late)
                        .allSatisfy(call -> assertThat(
                                        call.thenApply(reply -> reply.status() + " " + reply.header("Retry-After")))
                                .succeedsWithin(Duration.ofSeconds(5))
                                .isEqualTo("503 1"));
                assertThat(soon.join().status()).isEqualTo(200);
                stopped.join();
            }
            try (Gateway next = Gateway.startWith(Gateway.Part.REDIS, yaml, "")) {
                assertThat(next.endpoint("/reports/usage").each("usage", "used"))
                        .containsExactly(1, 1);
            }
        }
    }
}
