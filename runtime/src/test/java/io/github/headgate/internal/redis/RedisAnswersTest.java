package io.github.headgate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.internal.fleet.StoredAnswers;
import io.github.headgate.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedisAnswersTest {

    private static final String ANSWERS = "headgate:consumers-v1:{consumers}:answers";
    private static final String AGES = "headgate:consumers-v1:{consumers}:ages";

    private static String documentedUser() throws IOException {
        return Files.readAllLines(Path.of("../docs/redis.md")).stream()
                .filter(line -> line.startsWith("user headgate "))
                .findFirst()
                .orElseThrow();
    }

    private static void storeDaysAgo(RedisServer redis, String id, String answer, int days) {
        String second = Long.toString(System.currentTimeMillis() / 1000 - days * 86_400L);
        redis.cli("HSET", ANSWERS, id, second + " " + answer);
        redis.cli("ZADD", AGES, second, id);
    }

    @Test
    void answersAreBoundedInAgeAndNumberWithTheDocumentedCommands() throws IOException {
        try (RedisServer redis = new RedisServer(documentedUser())) {
            RedisStandaloneConfiguration server = new RedisStandaloneConfiguration("127.0.0.1", redis.port());
            server.setUsername("headgate");
            server.setPassword("PASSWORD");
            LettuceConnectionFactory connection = Stores.started(new LettuceConnectionFactory(server));
            try (RedisStore store = Stores.opened(new RedisStore(() -> connection))) {
                StoredAnswers answers = new RedisAnswers(store.link, 3);
                List<String> ids = List.of("expired", "busy", "idle", "revoked", "new", "newer");
                storeDaysAgo(redis, "expired", "a", 31);
                storeDaysAgo(redis, "busy", "b b", 29);
                storeDaysAgo(redis, "idle", "c", 5);
                storeDaysAgo(redis, "revoked", "d", 0);
                assertThat(answers.read(ids)).containsExactly("", "b b", "c", "d", "", "");

                answers.write(Map.of("busy", "b b", "revoked", StoredAnswers.NONE));
                assertThat(redis.cli("HKEYS", ANSWERS).lines()).containsExactlyInAnyOrder("busy", "idle");

                answers.write(Map.of("new", "e", "newer", "f"));
                assertThat(answers.read(ids)).containsExactly("", "b b", "", "", "e", "f");
                assertThat(redis.cli("ZCARD", AGES)).isEqualTo("3");
                assertThat(List.of(ANSWERS, AGES))
                        .allSatisfy(key -> assertThat(Long.parseLong(redis.cli("TTL", key)))
                                .isBetween(29 * 86_400L, 30 * 86_400L));
            } finally {
                connection.destroy();
            }
        }
    }
}
