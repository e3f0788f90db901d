package io.github.headgate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Mono;

class MigrationWithoutRedisTest {

    /** In a process of its own, because a class loader that only hides Redis would not show a linkage error. */
    @Test
    void aRouteThatNamesTheRedisLimiterIsMigratedWithNoRedisOnTheClassPath() {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().matches(".*(redis|lettuce).*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        assertThat(Programs.run(List.of(java, "-XX:TieredStopAtLevel=1", "-cp", classPath, Main.class.getName())))
                .containsSubsequence("HTTP/1.1 204", "HTTP/1.1 429", "Retry-After");
    }

    static final class Main {

        public static void main(String[] arguments) throws IOException {
            KeyResolver everyone = exchange -> Mono.just("everyone");
            try (ConfigurableApplicationContext gateway = TestGateways.start(
                    """
                    headgate.migrate-request-rate-limiter: true
                    spring.cloud.gateway.server.webflux.routes:
                      - id: a
                        uri: no://op
                        predicates: [Path=/a]
                        filters:
                          - name: RequestRateLimiter
                            args:
                              rate-limiter: "#{@redisRateLimiter}"
                              key-resolver: "#{@everyone}"
                              redis-rate-limiter.replenishRate: 1
                              redis-rate-limiter.burstCapacity: 60
                              redis-rate-limiter.requestedTokens: 60
                          - SetStatus=204
                    """, context -> context.getBeanFactory().registerSingleton("everyone", everyone))) {
                for (int i = 0; i < 2; i++) {
                    System.out.println(TestGateways.exchange(TestGateways.portOf(gateway), "127.0.0.1", "/a"));
                }
            }
        }
    }
}
