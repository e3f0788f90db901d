package io.github.headgate.http.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.http.BlockingCallCheck;
import io.github.headgate.http.Gateway;
import io.github.headgate.http.Logs;
import io.github.headgate.http.Reply;
import io.github.headgate.http.Time;
import io.github.headgate.http.Upstreams;
import io.github.headgate.testing.RedisServer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.cloud.gateway.filter.ratelimit.RedisRateLimiter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import reactor.core.publisher.Mono;

/** Migration beside the application's own limiters: what moves, what stays, and what the log says of it. */
@ExtendWith(BlockingCallCheck.class)
class MigrationReportTest {

    private static final String ROUTES = """
            spring.cloud.gateway.server.webflux:
              globalcors.cors-configurations: {"[/**]": {allowed-origins: "https://app.example"}}
              filter.request-rate-limiter.empty-key-status-code: UNAUTHORIZED
              routes:
                - {id: own-numbers, uri: "LIVE", predicates: ["Path=/own"], filters: [{name: RequestRateLimiter, args: {BURST 2}}]}
                - {id: app-numbers, uri: "LIVE", predicates: ["Path=/app"], filters: [RequestRateLimiter]}
                - id: named
                  uri: LIVE
                  predicates: ["Path=/named"]
                  filters: [{name: RequestRateLimiter, args: {BURST 1, rate-limiter: "#{@redisRateLimiter}"}}]
                - id: twice
                  uri: LIVE
                  predicates: ["Path=/twice"]
                  filters: [{name: RequestRateLimiter, args: {BURST 5}}, {name: RequestRateLimiter, args: {BURST 2}}]
            """.replace("LIVE", Upstreams.live())
            .replace("BURST", "redis-rate-limiter.replenishRate: 1, redis-rate-limiter.burstCapacity:");

    @Configuration(proxyBeanMethods = false)
    static class Limiters {

        @Bean
        @Primary
        RedisRateLimiter redisRateLimiter() {
            return new RedisRateLimiter(1, 77);
        }

        @Bean
        KeyResolver byUser() {
            return exchange ->
                    Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-User"));
        }
    }

    @Test
    void besideAPrimaryRedisRateLimiterRoutesKeepTheirNumbersAndTheLogListsWhatStays() {
        try (RedisServer redis = new RedisServer();
                Gateway gateway = Gateway.startWith(
                        Gateway.Part.REDIS,
                        ROUTES + "spring.data.redis.port: " + redis.port(),
                        "headgate.migrate-request-rate-limiter: true",
                        Time.class,
                        Limiters.class);
                Logs logs = new Logs()) {
            assertThat(gateway.statuses(3, "/own", "X-User", "ann")).containsExactly(200, 200, 429);
            assertThat(gateway.statuses(2, "/named", "X-User", "ann")).containsExactly(200, 429);
            assertThat(gateway.get("/app", "X-User", "ann").header("X-RateLimit-Burst-Capacity"))
                    .isEqualTo("77");
            assertThat(gateway.get("/own").status()).isEqualTo(401);
            assertThat(((Map<?, ?>) gateway.endpoint("").json("policies")).keySet())
                    .map(Object::toString)
                    .containsExactlyInAnyOrder("request-rate-limiter.own-numbers", "request-rate-limiter.named");

            Reply refusal = gateway.get("/own", "X-User", "ann", "Origin", "https://app.example");
            assertThat(refusal.header("Access-Control-Expose-Headers"))
                    .contains("Retry-After", "X-RateLimit-Remaining");

            // A warning is logged when it is new, and those of start-up came before this log was opened.
            gateway.reload("headgate.migrate-request-rate-limiter: true\n"
                    + ROUTES.replace("{id: app-numbers", "{id: app2").replace("id: twice", "id: twice2"));
            gateway.context.getBean(ContextRefresher.class).refresh();
            logs.awaitLine("route 'app2' is not migrated, because it has no redis-rate-limiter arguments");
            logs.awaitLine("Route 'twice2' has RequestRateLimiter filters with different numbers");
            assertThat(logs.with("'named'")).isEmpty();
        }
    }
}
