package io.github.headgate.autoconfigure;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.generation.PlanServices;
import io.github.headgate.internal.generation.StartUpLine;
import io.github.headgate.internal.lifecycle.ConfigPropsView;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.reload.ConfigurationFiles;
import io.github.headgate.internal.reload.FileStamps;
import io.github.headgate.internal.settings.Server;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.spi.ConsumerDirectory;
import java.time.Clock;
import java.util.Optional;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.Ordered;

/** Reads the policies and keeps them current. */
@AutoConfiguration(
        afterName = {
            "org.springframework.cloud.gateway.config.GatewayAutoConfiguration",
            "org.springframework.cloud.gateway.server.mvc.GatewayServerMvcAutoConfiguration",
            "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
            "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration"
        })
// Or those would be pulled ahead of Spring Cloud's refresh scope, and the MVC gateway's routes would never refresh.
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@Conditional(OnHeadgateEnabled.class)
@ConditionalOnWebApplication
@Import({
    FilterConfiguration.class,
    WebFluxConfiguration.class,
    ServletConfiguration.class,
    RefreshConfiguration.class,
    RedisStoreConfiguration.class,
    ActuatorConfiguration.class
})
@ImportRuntimeHints(NativeImageHints.class)
public final class HeadgateAutoConfiguration {

    /** Nothing asks for the beans that sweep, warn and reload, so lazy initialization would never make them. */
    @Bean
    static LazyInitializationExcludeFilter headgateEagerBeans() {
        return (name, definition, type) -> name.startsWith("headgate");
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
    PropertiesLoader headgatePropertiesLoader(ConfigurableApplicationContext context, Server server) {
        return new PropertiesLoader(context, server);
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
            ObjectProvider<DirectoryClient> directoryClient,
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
                        FilterConfiguration.codecsOf(context),
                        () -> directoryClient
                                .getIfAvailable(DirectoryClient::ofTheJdk)
                                .connector()
                                .get(),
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
    Shutdown headgateShutdown(Generations generations, ApplicationContext context) {
        return new Shutdown(generations, context);
    }

    @Bean
    RouteAudit headgateRouteAudit(Generations generations, Routes routes) {
        return new RouteAudit(generations, routes);
    }

    @Bean
    ConfigurationReloader headgateConfigurationReloader(
            PropertiesLoader source,
            Generations generations,
            RouteAudit audit,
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
