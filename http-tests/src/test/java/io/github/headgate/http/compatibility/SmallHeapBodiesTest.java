package io.github.headgate.http.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Raw;
import io.github.headgate.testing.Compression;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** One consumer tries to fill a gateway of 128 MB with bodies, from several addresses. */
class SmallHeapBodiesTest {

    private static final String YAML = """
        spring.cloud.gateway.server.webflux.routes: [{id: api, uri: 'no://op', predicates: [Path=/api/**]}]
        headgate:
          consumers.greedy.api-keys: [key]
          global-policies: [p, slow]
          policies.p.rate-limits: [{selectors: ['body:email'], windows: [{requests: 100000, per: 1s}]}]
          policies.slow:
            when.paths: [/api/slow]
            rate-limits: [{selectors: [], max-wait: 60s, windows: [{requests: 1, per: 1s}]}]
        """;

    private static GatewayProcess gateway;
    private final List<Raw> uploads = new ArrayList<>();

    @BeforeAll
    static void start() {
        gateway = new GatewayProcess(GatewayProcess.loadedJars(), YAML, "-Xmx128m", "-XX:+ExitOnOutOfMemoryError");
        gateway.awaitRunning(GatewayProcess.loadedJars());
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    private static String json(int length) {
        return "{\"email\":\"ann\",\"text\":\"" + "x".repeat(length) + "\"}";
    }

    private void upload(String path, String type, int length, byte[] start, String... more) throws IOException {
        List<String> headers =
                new ArrayList<>(List.of("X-API-Key: key", "Content-Type: " + type, "Content-Length: " + length));
        headers.addAll(List.of(more));
        int port = gateway.request("/").build().uri().getPort();
        Raw client =
                new Raw(port, "127.0.0." + (2 + uploads.size() % 8), "POST " + path, headers.toArray(String[]::new));
        uploads.add(client);
        client.write(start);
    }

    private void assertThatOnlyItsOwnAreRefused() {
        await().pollInSameThread().until(() -> {
            for (Raw client : uploads) {
                if (client.hasAnswer() && client.status() == 503) {
                    return true;
                }
            }
            return false;
        });
        assertThat(gateway.post("/api/x", json(10)).status()).isEqualTo(200);
        assertThat(gateway.post("/api/x", json(2_000_000)).status()).isEqualTo(200);
    }

    /** All of its share comes back, and holds about the largest body. */
    @AfterEach
    void leave() throws IOException {
        for (Raw client : uploads) {
            client.close();
        }
        await().ignoreExceptions()
                .until(() -> gateway.post("/api/x", json(16_000_000), "X-API-Key", "key")
                                .status()
                        == 200);
    }

    @Test
    void smallCompressedBodiesThatOpenManyFieldsAndStall() throws IOException {
        String level = IntStream.range(0, 255).mapToObj(i -> "\"" + i + "\":0,").collect(Collectors.joining());
        byte[] gzip = Compression.encode("gzip", ("{" + level + "\"in\":").repeat(250));
        assertThat(gzip.length).isLessThan(4096);

        for (int i = 0; i < 30; i++) {
            upload("/api/x", "application/json", gzip.length + 1, gzip, "Content-Encoding: gzip");
        }

        assertThatOnlyItsOwnAreRefused();
    }

    @Test
    void uploadsThatStallBeforeTheirFirstByte() throws IOException {
        for (int i = 0; i < 600; i++) {
            upload("/api/x", "application/json", 100, new byte[0]);
        }

        assertThatOnlyItsOwnAreRefused();
    }

    @Test
    void formsThatNoRouteTakesAndThatStall() throws IOException {
        for (int i = 0; i < 100; i++) {
            upload("/local", "application/x-www-form-urlencoded", 250_000, new byte[1000]);
        }

        assertThatOnlyItsOwnAreRefused();
    }

    @Test
    void largeBodiesThatWaitForTheirTurn() throws IOException {
        byte[] body = Compression.encode("", json(1_000_000));

        for (int i = 0; i < 48; i++) {
            upload("/api/slow", "application/json", body.length, body);
        }

        assertThatOnlyItsOwnAreRefused();
    }
}
