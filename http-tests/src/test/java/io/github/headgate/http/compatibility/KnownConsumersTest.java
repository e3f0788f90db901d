package io.github.headgate.http.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.policy.Sha256;
import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerProfile;
import io.github.headgate.testing.Programs;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Mono;

/** A restart while the directory is down, and what is stored for it. A change to that needs a new format version. */
@ExtendWith(BlockingCallCheck.class)
@Tag("slow")
class KnownConsumersTest {

    private static final String PLANS = """
            management.endpoint.headgate.access: unrestricted
            headgate:
              redis.timeout: 5s
              global-policies: [members]
              policies:
                members.require-consumer: true
                paid.rate-limits: [{selectors: [consumer], windows: [50/1h]}]
            """;

    private static final ConsumerProfile ACME = new ConsumerProfile(
            "acme & sons",
            List.of("paid"),
            ZoneId.of("Europe/Berlin"),
            LocalDate.parse("2026-01-31"),
            Map.of("tokens", 9L, "calls", 7L),
            2);

    private static final String STORED_ID = Sha256.hex("shop\n" + Sha256.hex("acme-key"));
    // By their names: the customer's, and that of the one whose key was revoked.
    private static final String NAME_ID = "8d174bf16f9cdd183c9e1b029be77ff74deb4c26e0dbd69b9eca220013361f4a";
    private static final String REVOKED_ID = "9462ee1bbb5ca6383e7f9ee23b7b087557021f70b7808fbbcbf1ed132efe12bd";
    private static final String REVOKED_ANSWER = "former   1.0  1970-01-01T00%3A00%3A00Z 0";

    private static final String STORED_ANSWER =
            "acme+%26+sons Europe%2FBerlin 2026-01-31 2.0   1 paid calls 7 tokens 9";

    private static final Map<String, ConsumerProfile> ACCOUNTS = new ConcurrentHashMap<>();
    private static volatile boolean down;

    private final Path file = Programs.scratchFile("unused", "").resolveSibling("usage.db");
    private final String surroundings =
            Upstreams.oneRoute() + "spring.application.name: shop\nheadgate.usage.file: " + file;

    @Configuration(proxyBeanMethods = false)
    static class Accounts {

        @Bean
        ConsumerDirectory accounts() {
            return digest -> down ? Mono.error(new IOException("down")) : Mono.justOrEmpty(ACCOUNTS.get(digest));
        }
    }

    @BeforeEach
    void enrol() {
        down = false;
        ACCOUNTS.put(Sha256.hex("acme-key"), ACME);
        ACCOUNTS.put(Sha256.hex("revoked-key"), ConsumerProfile.of("former"));
    }

    private static Reply call(Gateway gateway, String key) {
        return gateway.get("/x", "X-API-Key", key);
    }

    private void restartInAnOutage(Supplier<Gateway> start) {
        try (Gateway before = start.get()) {
            assertThat(call(before, "made-up").status()).isEqualTo(401);
            assertThat(file).doesNotExist();
            assertThat(call(before, "acme-key").status()).isEqualTo(200);
            assertThat(call(before, "revoked-key").status()).isEqualTo(200);
        }
        ACCOUNTS.remove(Sha256.hex("revoked-key"));
        try (Gateway after = start.get()) {
            await().pollDelay(Duration.ZERO)
                    .until(() -> call(after, "revoked-key").status() == 401);
            down = true;
            // These use up the budget for look-ups, which a known consumer does not need.
            IntStream.range(0, 250).forEach(i -> call(after, "made-up-" + i));

            Reply known = call(after, "acme-key");
            assertThat(known.status()).isEqualTo(200);
            assertThat(known.header("X-RateLimit-Limit")).isEqualTo("100");
            assertThat(call(after, "stranger").status()).isEqualTo(503);
        }
    }

    @Test
    void inTheUsageFile() throws SQLException {
        restartInAnOutage(() -> Gateway.start(surroundings, PLANS, Accounts.class, Time.class));

        try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT group_concat(id || ',' || answer || ',' || answered) FROM (SELECT * FROM consumers ORDER BY id)")) {
            assertThat(rows.getString(1))
                    .isEqualTo(String.join(
                            ",",
                            STORED_ID,
                            STORED_ANSWER,
                            "1893456000",
                            NAME_ID,
                            STORED_ANSWER,
                            "1893456000",
                            REVOKED_ID,
                            REVOKED_ANSWER,
                            "1893456000"));
        }
    }

    @Test
    void inRedis() {
        try (RedisServer redis = new RedisServer()) {
            String onRedis = surroundings + "\nheadgate.store: redis\nspring.data.redis.port: " + redis.port();
            restartInAnOutage(() -> Gateway.startWith(Gateway.Part.REDIS, onRedis, PLANS, Accounts.class, Time.class));

            Map<String, String> answers =
                    Map.of(STORED_ID, STORED_ANSWER, NAME_ID, STORED_ANSWER, REVOKED_ID, REVOKED_ANSWER);
            answers.forEach(
                    (id, answer) -> assertThat(redis.cli("HGET", "headgate:consumers-v1:{consumers}:answers", id))
                            .matches("\\d{10} \\Q" + answer + "\\E"));
            assertThat(redis.cli("HKEYS", "headgate:consumers-v1:{consumers}:answers")
                            .lines())
                    .containsExactlyInAnyOrderElementsOf(answers.keySet());
            assertThat(redis.cli("ZRANGE", "headgate:consumers-v1:{consumers}:ages", "0", "-1")
                            .lines())
                    .containsExactlyInAnyOrderElementsOf(answers.keySet());
            assertThat(file).doesNotExist();
        }
    }

    @Test
    void withNoQuotaADamagedFileIsReportedAndStopsNothing() throws IOException {
        Files.writeString(file, "not a database");
        try (Gateway gateway = Gateway.start(surroundings, PLANS, Accounts.class)) {
            assertThat(call(gateway, "acme-key").status()).isEqualTo(200);
            assertThat(gateway.endpoint("").json("usage/problem").toString()).contains("damaged");
            assertThat(gateway.get("/actuator/health").status()).isEqualTo(200);

            Reply ban = gateway.post(
                    "/actuator/headgate/overrides/ban",
                    "{\"address\": \"127.0.0.1\", \"duration\": \"7d\", \"reason\": \"r\"}");
            assertThat(ban.json("warning").toString()).contains("could not be saved", "damaged");
            assertThat(call(gateway, "acme-key").status()).isEqualTo(403);
        }
        assertThat(file).hasContent("not a database");
    }
}
