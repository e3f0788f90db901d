package io.github.headgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.testing.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Mono;

@ExtendWith(BlockingCallCheck.class)
class MigrationTest {

    private static final String ROUTES = """
            spring.cloud.gateway.server.webflux.routes:
              - {id: a, uri: "LIVE", predicates: ["Path=/a"], filters: [{name: RequestRateLimiter, args: {SLOW}}]}
              - id: b.v1
                uri: LIVE
                predicates: ["Path=/b"]
                filters: [{name: RequestRateLimiter, args: {SLOW, deny-empty-key: false, key-resolver: "#{@byUser}", rate-limiter: "#{@redisRateLimiter}"}}]
              - id: closed
                uri: LIVE
                predicates: ["Path=/closed"]
                filters: [{name: RequestRateLimiter, args: {redis-rate-limiter.replenishRate: 1, redis-rate-limiter.burstCapacity: 0}}]
            """.replace("LIVE", Upstreams.live()).replace(
            "SLOW",
            "redis-rate-limiter.replenishRate: 1, redis-rate-limiter.burstCapacity: 130, redis-rate-limiter.requestedTokens: 60");
    private static final String MIGRATE = "headgate.migrate-request-rate-limiter: true\n";

    @Test
    void runsUnchangedRoutesWithNoRedis() {
        try (Gateway gateway = Gateway.start(ROUTES, MIGRATE, Time.class, Keys.class);
                Logs logs = new Logs()) {
            List<Reply> replies = Stream.generate(() -> gateway.get("/a", "X-User", "ann"))
                    .limit(3)
                    .toList();

            assertThat(replies).extracting(Reply::status).containsExactly(200, 200, 429);
            assertThat(replies)
                    .extracting(reply -> reply.header("X-RateLimit-Remaining"))
                    .containsExactly("70", "10", "10");
            assertThat(Stream.of(
                                    "X-RateLimit-Replenish-Rate",
                                    "X-RateLimit-Burst-Capacity",
                                    "X-RateLimit-Requested-Tokens",
                                    "Retry-After")
                            .map(replies.get(2)::header))
                    .containsExactly("1", "130", "60", "50");
            assertThat(gateway.admitted(3, "/a", "X-User", "bob")).isEqualTo(2);
            assertThat(gateway.admitted(3, "/b", "X-User", "ann")).isEqualTo(2);
            assertThat(gateway.get("/a").status()).isEqualTo(403);
            assertThat(gateway.admitted(3, "/b")).isEqualTo(3);
            assertThat(gateway.get("/closed", "X-User", "ann").status()).isEqualTo(429);
            assertThat(gateway.endpoint("").json("policies/request-rate-limiter.a/limited"))
                    .isEqualTo(2);

            gateway.reload("");
            logs.awaitLine("takes effect at the next restart");
            gateway.context.getBean(ContextRefresher.class).refresh();
            assertThat(gateway.get("/a", "X-User", "ann").status()).isEqualTo(429);
        }
    }

    @Test
    void followsTheStoreBesideTheGatewaysOwnLimiter() {
        try (RedisServer redis = new RedisServer()) {
            String settings = ROUTES + "spring.data.redis.port: " + redis.port();
            for (int status : List.of(200, 429)) {
                try (Gateway gateway = Gateway.startWith(
                        Gateway.Part.REDIS,
                        settings,
                        MIGRATE + "headgate: {store: redis, redis.timeout: 5s}",
                        Keys.class)) {
                    assertThat(gateway.statuses(2, "/a", "X-User", "ann")).containsOnly(status);
                }
            }
            assertThat(redis.cli("KEYS", "*"))
                    .contains("headgate:v1:request-rate-limiter.a:")
                    .doesNotContain("ann", "request_rate_limiter");
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Keys {

        @Bean
        KeyResolver byUser() {
            return exchange ->
                    Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-User"));
        }
    }
}
