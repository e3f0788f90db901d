package io.github.headgate.autoconfigure;

import io.github.headgate.actuate.HeadgateEndpoint;
import io.github.headgate.actuate.HeadgateMeters;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.Notices;
import io.github.headgate.internal.usage.UsageCsvWriter;
import java.time.Clock;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The endpoint and the meters, each if the application has what it needs. */
@Configuration(proxyBeanMethods = false)
final class ActuatorConfiguration {

    private ActuatorConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(
            name = "org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint")
    static final class Endpoints {

        @Bean
        UsageCsvWriter headgateUsageCsvWriter() {
            return new UsageCsvWriter();
        }

        @Bean
        @ConditionalOnMissingBean
        @ConditionalOnAvailableEndpoint
        HeadgateEndpoint headgateEndpoint(
                Generations generations,
                Notices notices,
                ObjectProvider<RouteLocator> routes,
                ObjectProvider<Clock> clock,
                Environment environment) {
            return new HeadgateEndpoint(
                    generations,
                    notices,
                    routes::getObject,
                    () -> environment.getProperty("local.server.port", Integer.class, 0),
                    clock.getIfUnique(Clock::systemUTC));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
    static final class Meters {

        @Bean
        @ConditionalOnMissingBean
        HeadgateMeters headgateMeters(Generations generations, Notices notices) {
            return new HeadgateMeters(generations, notices);
        }
    }
}
