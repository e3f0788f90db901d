package io.github.headgate.autoconfigure;

import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.migration.MigratedLimit;
import io.github.headgate.internal.migration.MigratedRateLimiter;
import io.github.headgate.internal.migration.MigratingFilterFactory;
import io.github.headgate.internal.settings.SettingsReader;
import java.util.stream.Stream;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.cloud.gateway.filter.factory.RequestRateLimiterGatewayFilterFactory;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter;
import org.springframework.cloud.gateway.support.ConfigurationService;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.http.HttpHeaders;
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

    private static final String OWN_LIMITER = "headgateRateLimiter";
    private static final String REDIS_LIMITER = "redisRateLimiter";

    @Bean
    @Primary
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
                headerNames(environment),
                notices,
                SingletonSupplier.of(() -> limiters.stream()
                        .filter(limiter -> !(limiter instanceof MigratedRateLimiter))
                        .findFirst())::obtain);
    }

    /** Two primary limiters would stop the gateway. Beside the application's, routes reach Headgate's through the factory. */
    @Bean
    static BeanFactoryPostProcessor headgatePrimaryLimiter() {
        return beans -> {
            boolean anotherIsPrimary = Stream.of(beans.getBeanNamesForType(RateLimiter.class, true, false))
                    .anyMatch(name -> !name.equals(OWN_LIMITER)
                            && beans.containsBeanDefinition(name)
                            && beans.getBeanDefinition(name).isPrimary());
            if (anotherIsPrimary && beans.containsBeanDefinition(OWN_LIMITER)) {
                beans.getBeanDefinition(OWN_LIMITER).setPrimary(false);
            }
        };
    }

    /** A route may name the gateway's limiter, which leaves the application together with Redis. */
    @Bean
    static BeanFactoryPostProcessor headgateLimiterAlias() {
        return beans -> {
            if (!beans.containsBean(REDIS_LIMITER)) {
                beans.registerAlias(OWN_LIMITER, REDIS_LIMITER);
            }
        };
    }

    @Bean
    static BeanPostProcessor headgateFilterMigration(
            ObjectProvider<MigratedRateLimiter> limiter, Environment environment) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean.getClass() != RequestRateLimiterGatewayFilterFactory.class) {
                    return bean;
                }
                MigratedRateLimiter.HeaderNames names = headerNames(environment);
                String exposed = String.join(
                        ", ",
                        HttpHeaders.RETRY_AFTER,
                        names.remainingHeader(),
                        names.replenishRateHeader(),
                        names.burstCapacityHeader(),
                        names.requestedTokensHeader());
                return new MigratingFilterFactory(
                        (RequestRateLimiterGatewayFilterFactory) bean, limiter.getObject(), exposed);
            }
        };
    }

    private static MigratedRateLimiter.HeaderNames headerNames(Environment environment) {
        return Binder.get(environment)
                .bindOrCreate(
                        "spring.cloud.gateway.server.webflux.redis-rate-limiter",
                        MigratedRateLimiter.HeaderNames.class);
    }

    static final class OnMigration implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return SettingsReader.isOn(context.getEnvironment(), "migrate-request-rate-limiter", false);
        }
    }
}
