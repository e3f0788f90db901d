package io.github.headgate.autoconfigure;

import io.github.headgate.config.PropertiesReader;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.MigratedLimit;
import io.github.headgate.gateway.MigratedRateLimiter;
import io.github.headgate.gateway.Notices;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter;
import org.springframework.cloud.gateway.support.ConfigurationService;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.function.SingletonSupplier;

/** Comes before the gateway, which makes its {@code RequestRateLimiter} filter only if it finds a limiter. */
@AutoConfiguration(
        beforeName = {
            "org.springframework.cloud.gateway.config.GatewayAutoConfiguration",
            "org.springframework.cloud.gateway.config.GatewayRedisAutoConfiguration"
        })
@ConditionalOnClass(name = "org.springframework.cloud.gateway.filter.ratelimit.RateLimiter")
@ConditionalOnProperty(name = "spring.cloud.gateway.server.webflux.enabled", matchIfMissing = true)
@Conditional({OnHeadgateEnabled.class, MigrationAutoConfiguration.OnMigration.class})
public final class MigrationAutoConfiguration {

    @Bean
    @Primary
    @ConditionalOnMissingBean
    @RegisterReflectionForBinding({MigratedLimit.class, MigratedRateLimiter.HeaderNames.class})
    MigratedRateLimiter headgateRateLimiter(
            ConfigurationService binding,
            Generations generations,
            Notices notices,
            Environment environment,
            ObjectProvider<RateLimiter<?>> limiters) {
        return new MigratedRateLimiter(
                binding,
                generations,
                Binder.get(environment)
                        .bindOrCreate(
                                "spring.cloud.gateway.server.webflux.redis-rate-limiter",
                                MigratedRateLimiter.HeaderNames.class),
                notices,
                SingletonSupplier.of(() -> limiters.stream()
                        .filter(limiter -> !(limiter instanceof MigratedRateLimiter))
                        .findFirst())::obtain);
    }

    static final class OnMigration implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return PropertiesReader.isOn(context.getEnvironment(), "migrate-request-rate-limiter", false);
        }
    }
}
