package io.github.headgate.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.policy.RedisOptions;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.internal.usage.QuotaStores;
import io.github.headgate.internal.usage.UsageStoreContract;
import io.github.headgate.testing.DelayingProxy;
import io.github.headgate.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedisUsageTest extends UsageStoreContract {

    /** What docs/redis.md lists. */
    private static final String ACL =
            "user gateway on >secret ~headgate:* +evalsha +eval +time +get +set +del +zadd +zremrangebyscore +zrange +zcard +pexpireat +select +ping +info +hget +hset +hdel +zrem +zrangebylex +zremrangebylex";

    private static final RedisOptions HASTY =
            new RedisOptions("headgate", Duration.ofMillis(100), RedisOptions.OnFailure.LOCAL);

    private final RedisServer redis = new RedisServer(ACL);
    private final DelayingProxy network = new DelayingProxy(redis.port(), Duration.ZERO);
    private final LettuceConnectionFactory connection = connect();
    private final RedisStore store = Stores.opened(new RedisStore(() -> connection));

    private LettuceConnectionFactory connect() {
        RedisStandaloneConfiguration server = new RedisStandaloneConfiguration("127.0.0.1", network.port());
        server.setUsername("gateway");
        server.setPassword("secret");
        return Stores.started(new LettuceConnectionFactory(server));
    }

    @Override
    protected SharedStore sharedStore() {
        return store;
    }

    @Override
    protected void open(QuotaStores fresh, EngineState state) {
        fresh.openShared(() -> store.lastingUsage(state.sharedUsage(), clock));
    }

    @AfterEach
    void stop() {
        stores.close();
        store.close();
        connection.destroy();
        network.close();
        redis.close();
    }

    /** As Redis has it, once this instance has nothing left to tell. */
    private long reported(String day) {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> store.outage() == null && stores.health().equals(new LastingUsage.Health(0, null)));
        return report(day).stream().mapToLong(Line::used).sum();
    }

    @Test
    void whatIsUsedWhileRedisIsFrozenIsAddedOnceAndToItsOwnPeriod() {
        admitted(4, claim("acme", 10));
        store.link.follow(HASTY);
        redis.freeze();
        assertThat(admitted(9, claim("acme", 10))).isEqualTo(6);
        clock.set("2027-02-01T00:00:00Z");
        assertThat(admitted(3, claim("acme", 10))).isEqualTo(3);
        assertThat(stores.health().problem()).contains("Redis");
        redis.thaw();

        assertThat(reported("2027-01-15")).isEqualTo(10);
        assertThat(reported("2027-02-15")).isEqualTo(3);
        assertThat(admitted(9, claim("acme", 10))).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource({"LOCAL, 6", "ALLOW, 9", "DENY, 0"})
    void onFailureDecidesAndWhateverPassesIsCounted(RedisOptions.OnFailure onFailure, long passing) {
        admitted(4, claim("acme", 10));
        store.link.follow(new RedisOptions("headgate", Duration.ofSeconds(5), onFailure));
        redis.cli("ACL", "SETUSER", "gateway", "-zrem");
        assertThat(admitted(9, claim("acme", 10))).isEqualTo(passing);
        redis.cli("ACL", "SETUSER", "gateway", "+zrem");

        assertThat(reported(null)).isEqualTo(4 + passing);
    }

    @Test
    void throughSlowRepliesAndRefusedWritesEachAdmittedRequestCountsOnce() {
        Random random = new Random(13);
        store.link.follow(HASTY);
        List<List<String>> refusals = List.of(
                List.of("CONFIG", "SET", "maxmemory", "1"),
                List.of("ACL", "SETUSER", "gateway", "-hset"),
                List.of("CLIENT", "KILL", "USER", "gateway"));
        long passed = 0;
        for (int round = 0; round < 16; round++) {
            if (round % 2 == 0) {
                network.delayBy(Duration.ofMillis(random.nextInt(60, 200)));
            } else {
                redis.cli(refusals.get(random.nextInt(refusals.size())).toArray(String[]::new));
            }
            for (int burst = 0; burst < 3; burst++) {
                List<CompletableFuture<Boolean>> answers = IntStream.range(0, 50)
                        .mapToObj(i -> send(claim("consumer" + random.nextInt(20), 100)))
                        .toList();
                passed += answers.stream().filter(CompletableFuture::join).count();
                network.delayBy(Duration.ZERO);
            }
            redis.cli("CONFIG", "SET", "maxmemory", "0");
            redis.cli("ACL", "SETUSER", "gateway", "+hset");
            if (round % 4 == 3) {
                store.link.follow(new RedisOptions("headgate", Duration.ofSeconds(5), RedisOptions.OnFailure.LOCAL));
                assertThat(reported(null)).as("after round %d", round).isEqualTo(passed);
                store.link.follow(HASTY);
            }
        }
        assertThat(store.status().failures()).isGreaterThanOrEqualTo(8);
        assertThat(passed).isBetween(1900L, 2000L);
    }

    /** Written as usage-v1 was released, and not through today's code. */
    @Test
    void formatOneOpens() {
        String shard = Stores.shardOf("acme");
        redis.cli("HSET", shard + "latest", "calls\tmonth\tacme", "1801440000\t1798761600\t8\t10\t8\tUTC\t0\t");
        redis.cli(
                "ZADD",
                shard + "periods",
                "0",
                "calls\tmonth\t001801440000\tacme\t",
                "0",
                "calls\tmonth\t001798761600\tacme\t1796083200\t5\t10\t0\tUTC\t0\t");

        assertThat(admitted(5, claim("acme", 10))).isEqualTo(2);
        assertThat(Stream.of("2026-12-15", "2027-01-15").map(this::reported)).containsExactly(5L, 10L);
    }
}
