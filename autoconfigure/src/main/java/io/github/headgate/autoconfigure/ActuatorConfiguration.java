package io.github.headgate.autoconfigure;

import io.github.headgate.actuate.HeadgateEndpoint;
import io.github.headgate.actuate.HeadgateMeters;
import io.github.headgate.actuate.internal.lookup.RequestExplainer;
import io.github.headgate.actuate.internal.lookup.RequestLocator;
import io.github.headgate.actuate.internal.web.CrossSiteCheck;
import io.github.headgate.actuate.internal.web.EndpointFilter;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.Notices;
import io.github.headgate.internal.usage.UsageCsvWriter;
import java.time.Clock;
import java.util.Objects;
import java.util.function.IntSupplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.http.codec.ServerCodecConfigurer;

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
                    mainPort(environment),
                    clock.getIfUnique(Clock::systemUTC));
        }

        @Bean
        @ConditionalOnAvailableEndpoint(endpoint = HeadgateEndpoint.class, exposure = EndpointExposure.WEB)
        EndpointFilter headgateEndpointFilter(
                Generations generations,
                ObjectProvider<RouteLocator> routes,
                ObjectProvider<Clock> clock,
                PathMappedEndpoints paths,
                EndpointAccessResolver access,
                ServerCodecConfigurer codecs,
                ApplicationContext context) {
            Environment environment = context.getEnvironment();
            EndpointId id = EndpointId.of("headgate");
            boolean onMainPort = ManagementPortType.get(environment) == ManagementPortType.SAME;
            return new EndpointFilter(
                    new EndpointFilter.Setup(
                            Objects.requireNonNull(paths.getPath(id)),
                            // A management port has a context of its own, which inherits this filter.
                            exchange -> context.equals(exchange.getApplicationContext()) == onMainPort,
                            access.accessFor(id, Access.READ_ONLY) == Access.UNRESTRICTED,
                            new CrossSiteCheck(environment)),
                    new RequestExplainer(
                            new RequestLocator(Facades.unwrap(generations), routes::getObject, mainPort(environment)),
                            clock.getIfUnique(Clock::systemUTC)),
                    codecs);
        }

        private static IntSupplier mainPort(Environment environment) {
            return () -> environment.getProperty("local.server.port", Integer.class, 0);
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
