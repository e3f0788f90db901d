package io.github.headgate.autoconfigure;

import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.redis.RedisStore;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Offers the shared store. It connects only if a policy asks for it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(
        name = {
            "io.lettuce.core.RedisClient",
            "org.springframework.data.redis.connection.ReactiveRedisConnectionFactory"
        })
@ConditionalOnSingleCandidate(type = "org.springframework.data.redis.connection.ReactiveRedisConnectionFactory")
final class RedisStoreConfiguration {

    @Bean
    @ConditionalOnMissingBean(RemoteStore.class)
    RemoteStore headgateRedisStore(ReactiveRedisConnectionFactory factory) {
        // Lettuce is the only reactive driver, but a test double or a proxy may stand in its place.
        return new RedisStore(() -> (LettuceConnectionFactory) factory);
    }
}
