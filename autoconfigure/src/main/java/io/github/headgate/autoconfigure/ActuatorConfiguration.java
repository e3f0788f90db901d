package io.github.headgate.autoconfigure;

import io.github.headgate.internal.actuate.CrossSiteCheck;
import io.github.headgate.internal.actuate.EndpointFilter;
import io.github.headgate.internal.actuate.ExchangeLocator;
import io.github.headgate.internal.actuate.HeadgateEndpoint;
import io.github.headgate.internal.actuate.HeadgateHealth;
import io.github.headgate.internal.endpoint.HeadgateMeters;
import io.github.headgate.internal.endpoint.Operations;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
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
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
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
        @ConditionalOnAvailableEndpoint(endpoint = HeadgateEndpoint.class)
        Operations headgateOperations(
                Gatekeeper gatekeeper, Notices notices, ObjectProvider<Clock> clock, Environment environment) {
            IntSupplier mainPort = () -> environment.getProperty("local.server.port", Integer.class, 0);
            return new Operations(
                    gatekeeper.generations,
                    notices,
                    new ExchangeLocator(gatekeeper, mainPort),
                    clock.getIfUnique(Clock::systemUTC));
        }

        @Bean
        @ConditionalOnAvailableEndpoint
        HeadgateEndpoint headgateEndpoint(Operations operations) {
            return new HeadgateEndpoint(operations);
        }

        @Bean
        @ConditionalOnAvailableEndpoint(endpoint = HeadgateEndpoint.class, exposure = EndpointExposure.WEB)
        EndpointFilter headgateEndpointFilter(
                Operations operations,
                Gatekeeper gatekeeper,
                PathMappedEndpoints paths,
                EndpointAccessResolver access,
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
                            new CrossSiteCheck(environment),
                            exchange -> gatekeeper.read(exchange).clientAddress()),
                    operations,
                    FilterConfiguration.codecsOf(context));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(HeadgateHealth.IsWanted.class)
    static final class Health {

        private Health() {}

        @Bean
        static MovedInterfaceBean<?> headgateHealthIndicator(ObjectProvider<Generations> generations)
                throws ReflectiveOperationException {
            return new MovedInterfaceBean<>(
                    HeadgateHealth.typeNamed("HealthIndicator"),
                    MethodHandles.lookup()
                            .bind(
                                    new HeadgateHealth(generations::getObject),
                                    "health",
                                    MethodType.methodType(Object.class)));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
    static final class Meters {

        @Bean
        HeadgateMeters headgateMeters(Generations generations, Notices notices) {
            return new HeadgateMeters(generations, notices);
        }
    }
}
