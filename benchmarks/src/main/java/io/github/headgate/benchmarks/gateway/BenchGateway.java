package io.github.headgate.benchmarks.gateway;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.bucket4j.caffeine.Bucket4jCaffeine;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.AsyncProxyManager;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.gateway.config.GlobalCorsProperties;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.cloud.gateway.handler.FilteringWebHandler;
import org.springframework.cloud.gateway.handler.RoutePredicateHandlerMapping;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import reactor.core.publisher.Mono;

/** A gateway with Headgate and with both of the gateway's own limiters, each keyed by {@code X-Client}. */
@SpringBootApplication(proxyBeanMethods = false)
public class BenchGateway {
    public static void main(String[] args) {
        SpringApplication.run(BenchGateway.class, args);
    }

    @Bean
    KeyResolver byClient() {
        return exchange -> Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-Client"));
    }

    @Bean
    AsyncProxyManager<String> buckets() {
        return Bucket4jCaffeine.<String>builderFor(Caffeine.newBuilder().maximumSize(1_000_000))
                .expirationAfterWrite(
                        ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofMinutes(1)))
                .build()
                .asAsync();
    }

    /** The gateway does not start with two limiters unless one is the default. */
    @Bean
    static BeanFactoryPostProcessor defaultLimiter() {
        return beans -> beans.getBeanDefinition("redisRateLimiter").setPrimary(true);
    }

    @Bean
    RoutePredicateHandlerMapping routesByName(
            FilteringWebHandler handler, RouteLocator routes, GlobalCorsProperties cors, Environment environment) {
        return new RoutesByName(handler, routes, cors, environment);
    }

    @Bean
    Heap heap() {
        return new Heap();
    }

    /** The bytes in use after a full collection. */
    @Endpoint(id = "heap")
    static final class Heap {
        @ReadOperation
        public long used() {
            MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
            memory.gc();
            return memory.getHeapMemoryUsage().getUsed();
        }
    }
}
