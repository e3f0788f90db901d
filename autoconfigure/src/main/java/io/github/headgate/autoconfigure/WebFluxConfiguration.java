package io.github.headgate.autoconfigure;

import io.github.headgate.internal.exchange.ProxiedSource;
import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.service.ServiceRoutes;
import io.github.headgate.internal.settings.Server;
import io.github.headgate.internal.webflux.EdgeFilter;
import io.github.headgate.internal.webflux.ServiceAdapter;
import io.github.headgate.internal.webflux.UnroutedMapping;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.util.ClassUtils;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.reactive.CorsConfigurationSource;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.cors.reactive.UrlBasedCorsConfigurationSource;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.WebFilter;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.resources.ConnectionProvider;

/** The beans of the WebFlux gateway and of a WebFlux service. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@Import(WebFluxGatewayConfiguration.class)
final class WebFluxConfiguration {

    static final String GATEWAY = "org.springframework.cloud.gateway.handler.FilteringWebHandler";
    private static final String BOOT_3_CUSTOMIZER = "org.springframework.boot.web.embedded.netty.NettyServerCustomizer";

    @Bean
    EdgeFilter headgateEdgeFilter(Gatekeeper gatekeeper, Exemptions exemptions, ApplicationContext context) {
        refuseServletBeans(context);
        return new EdgeFilter(gatekeeper, exemptions);
    }

    private static void refuseServletBeans(ApplicationContext context) {
        for (String name : List.of("ConsumerResolver", "RefusalWriter", "RejectionListener")) {
            String[] beans = context.getBeanNamesForType(
                    ClassUtils.resolveClassName("io.github.headgate.spi.servlet." + name, context.getClassLoader()));
            if (beans.length > 0) {
                throw new IllegalStateException("The bean '" + beans[0] + "' is the servlet form of " + name
                        + ", and this application runs on WebFlux. Implement io.github.headgate.spi." + name + ".");
            }
        }
    }

    /** The three usual homes of CORS rules: a filter, Spring Security's source, and the gateway's properties. */
    static FilterConfiguration.CorsRules corsRules(
            ApplicationContext context, Map<String, CorsConfiguration> ofTheGateway) {
        List<WebFilter> rules = new ArrayList<>(
                context.getBeanProvider(CorsWebFilter.class).orderedStream().toList());
        context.getBeanProvider(CorsConfigurationSource.class).ifUnique(source -> rules.add(new CorsWebFilter(source)));
        UrlBasedCorsConfigurationSource source = new UrlBasedCorsConfigurationSource();
        source.setCorsConfigurations(ofTheGateway);
        rules.add(new CorsWebFilter(source));
        return new FilterConfiguration.CorsRules(List.copyOf(rules));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnMissingBean(type = GATEWAY)
    static final class Service {

        @Bean
        Server headgateServer() {
            return Server.WEBFLUX_SERVICE;
        }

        @Bean
        FilterConfiguration.CorsRules headgateCorsRules(ApplicationContext context) {
            return corsRules(context, Map.of());
        }

        @Bean
        ServiceRoutes headgateRoutes(Generations generations, ApplicationContext context) {
            return new ServiceRoutes(generations, context.getEnvironment(), () -> ServiceAdapter.handlersIn(context));
        }

        @Bean
        UnroutedMapping headgateUnroutedMapping(
                Gatekeeper gatekeeper, Exemptions exemptions, ApplicationContext context) {
            return new UnroutedMapping(
                    gatekeeper, exemptions, handler -> true, context.getBeanProvider(HandlerMapping.class));
        }

        @Bean
        ServiceAdapter headgateServiceAdapter(
                Gatekeeper gatekeeper, Exemptions exemptions, ServiceRoutes routes, ApplicationContext context) {
            return new ServiceAdapter(gatekeeper, exemptions, routes, context.getBeanProvider(HandlerAdapter.class));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnClass(name = "reactor.netty.http.server.HttpServer")
    static final class OnNetty {

        /** Node.js and Apache close a connection that is idle for five seconds, and a call sent just then would fail. */
        private static final Duration LONGEST_IDLE = Duration.ofSeconds(4);

        /** The calls to the directory are bounded where they are made. */
        private final ConnectionProvider connections = ConnectionProvider.builder("headgate-directory")
                .maxConnections(Integer.MAX_VALUE / 2)
                .maxIdleTime(LONGEST_IDLE)
                .build();

        @Bean
        DisposableBean headgateDirectoryConnections() {
            return connections::dispose;
        }

        /** Making it blocks, to load the network classes before a request waits for them. */
        @Bean
        DirectoryClient headgateDirectoryClient() {
            return new DirectoryClient(() -> {
                HttpClient client = HttpClient.create(connections);
                client.warmup().block();
                return new ReactorClientHttpConnector(client);
            });
        }

        @Bean
        @ConditionalOnClass(name = {BOOT_3_CUSTOMIZER, "io.netty.handler.codec.haproxy.HAProxyMessageDecoder"})
        static MovedInterfaceBean<?> headgateProxiedSource() throws ReflectiveOperationException {
            return new MovedInterfaceBean<>(
                    Class.forName(BOOT_3_CUSTOMIZER),
                    MethodHandles.lookup()
                            .findStatic(
                                    ProxiedSource.class,
                                    "keptBy",
                                    MethodType.methodType(HttpServer.class, HttpServer.class)));
        }
    }
}
