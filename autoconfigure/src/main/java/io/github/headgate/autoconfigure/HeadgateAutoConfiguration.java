package io.github.headgate.autoconfigure;

import io.github.headgate.client.Resolvers;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.Notices;
import io.github.headgate.internal.generation.PlanServices;
import io.github.headgate.internal.lifecycle.ConfigPropsView;
import io.github.headgate.internal.lifecycle.RefreshFailureReporter;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerResolver;
import java.time.Clock;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.gateway.config.HttpClientProperties;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.http.codec.ServerCodecConfigurer;

/** Reads the policies and keeps them current. A bean of a released type gives way to an application's own. */
@AutoConfiguration(
        afterName = {
            "org.springframework.cloud.gateway.config.GatewayAutoConfiguration",
            "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
        })
@Conditional(OnHeadgateEnabled.class)
@ConditionalOnBean(type = "org.springframework.cloud.gateway.handler.FilteringWebHandler")
@Import({FilterConfiguration.class, RedisStoreConfiguration.class, ActuatorConfiguration.class})
@ImportRuntimeHints(NativeImageHints.class)
public final class HeadgateAutoConfiguration {

    /** Nothing asks for the beans that sweep, warn and reload, so lazy initialization would never make them. */
    @Bean
    static LazyInitializationExcludeFilter headgateEagerBeans() {
        return (name, definition, type) -> name.startsWith("headgate");
    }

    @Bean
    static RefreshFailureReporter headgateRefreshFailureReporter(ObjectProvider<Generations> generations) {
        return new RefreshFailureReporter(() -> Facades.unwrap(generations.getObject()));
    }

    @Bean
    ConfigPropsView headgateSettingsInForce(Generations generations) {
        return new ConfigPropsView(Facades.unwrap(generations));
    }

    @Bean
    @ConditionalOnMissingBean
    Ticker headgateTicker() {
        return Ticker.system();
    }

    @Bean
    @ConditionalOnMissingBean
    Notices headgateNotices(Ticker ticker) {
        return new Notices(ticker);
    }

    @Bean
    @ConditionalOnMissingBean
    PropertiesLoader headgatePropertiesLoader(ConfigurableApplicationContext context) {
        return new PropertiesLoader(context);
    }

    @Bean
    @ConditionalOnMissingBean
    Generations headgateGenerations(
            PropertiesLoader source,
            Ticker ticker,
            Notices notices,
            ObjectProvider<ConsumerResolver> consumerResolver,
            ObjectProvider<RemoteStore> store,
            ApplicationContext context) {
        Resolvers resolvers = new Resolvers(
                consumerResolver.getIfAvailable(), context.getBeansOfType(KeyResolver.class), notices::beanFailed);
        return new Generations(
                source.atStart().properties(), ticker, resolvers, source.basePath(), store.getIfAvailable());
    }

    /** Made after the shared store, and so closed before it, as its last save needs. */
    @Bean
    PlanServices headgatePlanServices(
            Optional<RemoteStore> madeFirst,
            Ticker ticker,
            ObjectProvider<Clock> clock,
            ObjectProvider<ConsumerDirectory> directory,
            ServerCodecConfigurer codecs,
            ApplicationContext context) {
        return new PlanServices(
                clock.getIfUnique(Clock::systemUTC), ticker, context, codecs, directory.getIfAvailable());
    }

    @Bean
    @ConditionalOnMissingBean
    RouteChangeListener headgateRouteChangeListener(
            Generations generations, ObjectProvider<RouteLocator> routes, HttpClientProperties httpClient) {
        return new RouteChangeListener(generations, routes, httpClient);
    }

    @Bean
    @ConditionalOnMissingBean
    ConfigurationReloader headgateConfigurationReloader(
            PropertiesLoader source,
            Generations generations,
            RouteChangeListener audit,
            HttpClientProperties httpClient,
            PlanServices plans,
            Environment environment) {
        Facades.unwrap(generations)
                .nameInstance(() -> environment.resolvePlaceholders(
                        "${spring.cloud.client.hostname:localhost}:${local.server.port:0}"));
        // Here and not where the bean is made, because that bean may be the application's own.
        Facades.unwrap(generations).complete(source.atStart(), httpClient::getResponseTimeout, plans);
        return new ConfigurationReloader(source, generations, audit);
    }

    @Bean
    @ConditionalOnMissingBean
    IdleKeySweeper headgateIdleKeySweeper(Generations generations) {
        return new IdleKeySweeper(generations);
    }
}
