package io.github.headgate.autoconfigure;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.exchange.ClientLookup;
import io.github.headgate.internal.exchange.ExchangeRequests;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.generation.PlanServices;
import io.github.headgate.internal.generation.StartUpLine;
import io.github.headgate.internal.lifecycle.ConfigPropsView;
import io.github.headgate.internal.lifecycle.RefreshFailureReporter;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.reload.ConfigurationFiles;
import io.github.headgate.internal.reload.FileStamps;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.spi.ConsumerDirectory;
import io.github.headgate.spi.ConsumerResolver;
import java.time.Clock;
import java.util.Optional;
import org.apache.commons.logging.LogFactory;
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
import org.springframework.http.codec.ServerCodecConfigurer;

/** Reads the policies and keeps them current. */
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
        return new RefreshFailureReporter(generations::getObject);
    }

    @Bean
    ConfigPropsView headgateSettingsInForce(Generations generations) {
        return new ConfigPropsView(generations);
    }

    @Bean
    @ConditionalOnMissingBean
    Ticker headgateTicker() {
        return Ticker.system();
    }

    @Bean
    Notices headgateNotices(Ticker ticker) {
        return new Notices(ticker);
    }

    @Bean
    PropertiesLoader headgatePropertiesLoader(ConfigurableApplicationContext context) {
        return new PropertiesLoader(context);
    }

    /** It is made after the shared store, and so closed before it, while the last usage can still be sent. */
    @Bean
    Generations headgateGenerations(
            PropertiesLoader source,
            Optional<FleetStore> store,
            Ticker ticker,
            Notices notices,
            ObjectProvider<Clock> clock,
            ObjectProvider<ConsumerDirectory> directory,
            ServerCodecConfigurer codecs,
            ApplicationContext context) {
        Settings settings = source.read();
        Generations generations = new Generations(
                source.basePath(),
                store.orElse(null),
                new PlanServices(
                        context.getEnvironment().getProperty("spring.application.name", ""),
                        clock.getIfUnique(Clock::systemUTC),
                        ticker,
                        context,
                        codecs,
                        directory.getIfAvailable()),
                notices,
                () -> context.getEnvironment()
                        .resolvePlaceholders("${spring.cloud.client.hostname:localhost}:${local.server.port:0}"));
        try {
            generations.reload(settings);
        } catch (RuntimeException refused) {
            generations.close();
            throw refused;
        }
        LogFactory.getLog("io.github.headgate").info(StartUpLine.of(settings, context.getEnvironment()));
        return generations;
    }

    @Bean
    ExchangeRequests headgateExchangeRequests(
            ObjectProvider<ConsumerResolver> consumerResolver,
            Notices notices,
            HttpClientProperties httpClient,
            ApplicationContext context) {
        return new ExchangeRequests(
                new ClientLookup(consumerResolver.getIfAvailable(), context.getBeansOfType(KeyResolver.class), notices),
                httpClient::getResponseTimeout);
    }

    @Bean
    Shutdown headgateShutdown(Generations generations, ApplicationContext context) {
        return new Shutdown(generations, context);
    }

    @Bean
    RouteChangeListener headgateRouteChangeListener(
            Generations generations, ObjectProvider<RouteLocator> routes, ExchangeRequests requests) {
        return new RouteChangeListener(generations, routes, requests);
    }

    @Bean
    ConfigurationReloader headgateConfigurationReloader(
            PropertiesLoader source,
            Generations generations,
            RouteChangeListener audit,
            Ticker ticker,
            ConfigurableApplicationContext context) {
        FileStamps stamps = new FileStamps(ticker);
        return new ConfigurationReloader(source, new ConfigurationFiles(context, stamps), stamps, generations, audit);
    }

    @Bean
    FileWatcher headgateFileWatcher(ConfigurationReloader reloader) {
        return new FileWatcher(reloader);
    }

    @Bean
    IdleKeySweeper headgateIdleKeySweeper(Generations generations) {
        return new IdleKeySweeper(generations);
    }
}
