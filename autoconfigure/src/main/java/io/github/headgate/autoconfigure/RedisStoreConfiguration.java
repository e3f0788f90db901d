package io.github.headgate.autoconfigure;

import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.redis.RedisStore;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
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
@ConditionalOnBean(type = "org.springframework.data.redis.connection.ReactiveRedisConnectionFactory")
final class RedisStoreConfiguration {

    @Bean
    FleetStore headgateRedisStore(ObjectProvider<ReactiveRedisConnectionFactory> factories) {
        // Made now, so that they are destroyed after the store, whose connection runs on their threads.
        List<ReactiveRedisConnectionFactory> all = factories.stream().toList();
        ReactiveRedisConnectionFactory primary = factories.getIfUnique();
        return new RedisStore(() -> primary instanceof LettuceConnectionFactory lettuce ? lettuce : onlyLettuce(all));
    }

    private static LettuceConnectionFactory onlyLettuce(List<ReactiveRedisConnectionFactory> all) {
        List<LettuceConnectionFactory> lettuce = all.stream()
                .filter(LettuceConnectionFactory.class::isInstance)
                .map(LettuceConnectionFactory.class::cast)
                .toList();
        if (lettuce.size() != 1) {
            throw new IllegalStateException(
                    "store: redis needs one LettuceConnectionFactory bean, but the application has "
                            + all.stream()
                                    .map(factory -> factory.getClass().getName())
                                    .toList()
                            + ". Declare one beside another client's, or mark one of several @Primary.");
        }
        return lettuce.get(0);
    }
}
