package io.github.headgate.http.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Every name and value that a gateway stores. A change here needs a new format version, and a migration. */
class StoredFormatTest {

    private static final String SETTINGS = """
            management.endpoint.headgate.access: unrestricted
            headgate:
              redis.timeout: 5s
              reveal: ["query:q"]
              consumers.acme: {api-keys: [acme-key], zone: Europe/Berlin}
              global-policies: [p]
              policies.p:
                rate-limits:
                  - {selectors: [], windows: [9/1h]}
                  - {selectors: [ip], windows: [9/1h, {requests: 24, per: 1d, burst: 4}], cost: 2}
                  - {selectors: [ip], windows: [9/1h], max-wait: 1s}
                  - {selectors: [consumer, route, service, method], windows: [9/1h]}
                  - {selectors: ["header:X-Tenant", "query:q", "path-variable:item", "claim:absent"], windows: [9/1h]}
                  - {selectors: ["cookie:Session", "body:user.Email"], windows: [9/1h]}
                  - {selectors: [ip, consumer, "header:X-Tenant", "body:user.Email"], ignore-case: true, windows: [9/1h]}
                  - {selectors: [ip], charge.statuses: [201, 200], windows: [9/1h]}
                  - {selectors: [ip], charge.cost-header: X-Cost, windows: [9/1h]}
                  - {selectors: [ip], charge.tokens: {input: 1, cached-input: 0.1, output: 4}, windows: [9000/700d]}
                  - {selectors: [ip], charge: {cost-field: usage.Credits, statuses: [200]}, windows: [9/1h]}
                in-flight:
                  - {selectors: [consumer], limit: 5}
                  - {selectors: [consumer], limit: 6}
                  - {selectors: ["body:user.Email"], ignore-case: true, limit: 5}
                quotas:
                  - {name: calls, limit: 10, per: month, warn-at: [10%]}
                  - {name: tenants, selectors: ["header:X-Tenant", "query:q", ip], limit: 10, per: day}
                  - {name: tokens, limit: 9000, per: year, charge.tokens: total}
            spring.cloud.gateway.server.webflux.routes:
              - {id: items, uri: "UPSTREAM", predicates: ["Path=/items/{item}"], filters: [SetPath=/live/hold, "SetRequestHeader=Accept, */*"]}
            headgate.services.shop.uris: [UPSTREAM]
            """.replace("UPSTREAM", Upstreams.live());

    private static final String ID = "[\\da-f]{8}-[\\da-f-]{27}";

    /** What a budget has spent, a moment after it was a whole number. */
    private static final Pattern DRAINING = Pattern.compile("\\d+\\.\\d{4,}$");

    @AfterEach
    void release() {
        Upstreams.release();
    }

    /** The upstream holds it until it is released. */
    private static CompletableFuture<Reply> send(Gateway gateway) {
        CompletableFuture<Reply> reply = Gateway.begin(gateway.request(
                        "/items/Item-7?q=Caf%C3%A9",
                        "X-API-Key",
                        "acme-key",
                        "X-Tenant",
                        "Blue Team",
                        "Cookie",
                        "Session=Ab1",
                        "Content-Type",
                        "application/json")
                .method(
                        "GET",
                        HttpRequest.BodyPublishers.ofString(
                                "{\"user\": {\"Email\": \"Ann@Example.com\"}, \"max_tokens\": 50}")));
        Upstreams.awaitHeld(1);
        return reply;
    }

    @Test
    void inRedis() throws IOException {
        try (RedisServer redis = new RedisServer();
                Gateway gateway = Gateway.startWith(
                        Gateway.Part.REDIS,
                        SETTINGS + "headgate.store: redis\nspring.data.redis.port: " + redis.port(),
                        "",
                        Time.class)) {
            CompletableFuture<Reply> reply = send(gateway);
            List<String> held = contents(redis, "headgate:holds-v1:*");
            Upstreams.release();
            assertThat(reply.join().status()).isEqualTo(200);
            for (String action : List.of(
                    "overrides/ban {'address': '192.0.2.0/24', 'duration': '1h', 'reason': 'a b'}",
                    "overrides/ban {'consumer': 'x y', 'duration': '1h', 'reason': 'c'}",
                    "overrides/boost {'consumer': 'acme', 'factor': 2, 'duration': '1h', 'reason': 'd'}",
                    "p/pin {'factor': 0.5, 'fleet': true}",
                    "p/dry-run {'fleet': true}")) {
                String[] words = action.replace('\'', '"').split(" ", 2);
                assertThat(gateway.post("/actuator/headgate/" + words[0], words[1])
                                .status())
                        .isEqualTo(200);
            }

            assertPinned("holds-v1", held);
            await().untilAsserted(() -> assertPinned("redis", contents(redis, "*")));
        }
    }

    @Test
    void inTheUsageFile() throws IOException, SQLException {
        Path file = Programs.scratchFile("usage.db", "");
        try (Gateway gateway = Gateway.start(SETTINGS + "headgate.usage.file: " + file, "", Time.class)) {
            CompletableFuture<Reply> reply = send(gateway);
            Upstreams.release();
            reply.join();
            gateway.post(
                    "/actuator/headgate/overrides/ban",
                    "{\"address\": \"192.0.2.0/24\", \"duration\": \"1h\", \"reason\": \"a b\"}");
        }

        List<String> lines = new ArrayList<>();
        try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = database.createStatement()) {
            for (String query : List.of(
                    "PRAGMA user_version",
                    "PRAGMA application_id",
                    "SELECT sql FROM sqlite_schema",
                    "SELECT * FROM usage",
                    "SELECT * FROM usage_owner",
                    "SELECT * FROM overrides")) {
                try (ResultSet rows = statement.executeQuery(query)) {
                    while (rows.next()) {
                        List<String> fields = new ArrayList<>();
                        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                            fields.add(rows.getString(column));
                        }
                        lines.add(
                                String.join(",", fields).replaceAll("\\s+", " ").replaceAll("\\d{19}", "VERSION"));
                    }
                }
            }
        }
        assertPinned("usage-file", lines);
    }

    private static void assertPinned(String name, List<String> found) throws IOException {
        assertThat(found).isEqualTo(Files.readAllLines(Path.of("src/test/resources/stored", name + ".txt")));
    }

    /** Random ids and Redis's own times become words. A journal is private to the process that writes it. */
    private static List<String> contents(RedisServer redis, String pattern) {
        return redis.cli("KEYS", pattern)
                .lines()
                .filter(key -> !key.contains(":journal:"))
                .flatMap(key -> valuesOf(redis, key).map(value -> key + " = " + value))
                .map(line ->
                        DRAINING.matcher(line).replaceAll(spent -> "" + Math.round(Double.parseDouble(spent.group()))))
                .map(line -> line.replaceAll(ID, "ID")
                        .replaceAll("\\b\\d{13,}\\b(?<!0{9})", "TIME")
                        .replaceAll("(session ID\t)\\d+", "$1SECOND")
                        .replaceAll("(members = ID) \\S+ \\S+ .*?(allowed \\d+) .*", "$1 NAME CONFIGURATION $2"))
                .distinct()
                .sorted()
                .toList();
    }

    private static Stream<String> valuesOf(RedisServer redis, String key) {
        return switch (redis.cli("TYPE", key).strip()) {
            case "zset" -> redis.cli("ZRANGE", key, "0", "-1").lines();
            case "hash" -> Stream.of(redis.cli("HGETALL", key).strip().replace("\n", " -> "));
            default -> redis.cli("GET", key).lines();
        };
    }
}
