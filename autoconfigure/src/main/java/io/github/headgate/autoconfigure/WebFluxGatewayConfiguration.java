package io.github.headgate.autoconfigure;

import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.gateway.AdmissionFilter;
import io.github.headgate.internal.gateway.GatewayRoutes;
import io.github.headgate.internal.gateway.OutcomeFilter;
import io.github.headgate.internal.gateway.ReleaseFilter;
import io.github.headgate.internal.gateway.SteeringFilter;
import io.github.headgate.internal.gateway.WebSocketConnects;
import io.github.headgate.internal.settings.Server;
import io.github.headgate.internal.webflux.UnroutedMapping;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.cloud.gateway.config.GlobalCorsProperties;
import org.springframework.cloud.gateway.config.HttpClientProperties;
import org.springframework.cloud.gateway.event.RefreshRoutesResultEvent;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.cloud.gateway.handler.FilteringWebHandler;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The beans of the WebFlux gateway alone. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBean(type = WebFluxConfiguration.GATEWAY)
final class WebFluxGatewayConfiguration {

    static Set<String> keyResolversIn(ApplicationContext context) {
        return Set.of(context.getBeanNamesForType(KeyResolver.class));
    }

    @Bean
    Server headgateServer() {
        return Server.WEBFLUX_GATEWAY;
    }

    @Bean
    FilterConfiguration.KeyResolvers headgateKeyResolvers(ApplicationContext context) {
        Map<String, Function<ServerWebExchange, Mono<String>>> byName = new HashMap<>();
        context.getBeansOfType(KeyResolver.class).forEach((name, resolver) -> byName.put(name, resolver::resolve));
        return new FilterConfiguration.KeyResolvers(byName);
    }

    @Bean
    FilterConfiguration.CorsRules headgateCorsRules(ApplicationContext context, Optional<GlobalCorsProperties> global) {
        return WebFluxConfiguration.corsRules(
                context, global.map(GlobalCorsProperties::getCorsConfigurations).orElse(Map.of()));
    }

    @Bean
    GatewayRoutes headgateRoutes(
            ObjectProvider<RouteLocator> locator, GatewayProperties properties, HttpClientProperties client) {
        return new GatewayRoutes(locator::getObject, properties, client);
    }

    @Bean
    ApplicationListener<RefreshRoutesResultEvent> headgateRouteChangeListener(GatewayRoutes routes, RouteAudit audit) {
        return event -> {
            if (event.isSuccess()) {
                routes.forget();
                audit.runSoon();
            }
        };
    }

    @Bean
    AdmissionFilter headgateAdmissionFilter(Gatekeeper gatekeeper, GatewayRoutes routes) {
        return new AdmissionFilter(gatekeeper, routes);
    }

    @Bean
    ReleaseFilter headgateReleaseFilter(Gatekeeper gatekeeper) {
        return new ReleaseFilter(gatekeeper);
    }

    @Bean
    WebSocketConnects headgateWebSocketConnects() {
        return new WebSocketConnects();
    }

    @Bean
    OutcomeFilter headgateOutcomeFilter(Gatekeeper gatekeeper) {
        return new OutcomeFilter(gatekeeper);
    }

    @Bean
    UnroutedMapping headgateUnroutedMapping(Gatekeeper gatekeeper, Exemptions exemptions, ApplicationContext context) {
        // An injected provider would leave out this bean, which has to find its own place among the others.
        return new UnroutedMapping(
                gatekeeper,
                exemptions,
                FilteringWebHandler.class::isInstance,
                context.getBeanProvider(HandlerMapping.class));
    }

    @Bean
    @ConditionalOnClass(name = "org.springframework.cloud.loadbalancer.core.ReactorLoadBalancer")
    SteeringFilter headgateSteeringFilter() {
        return new SteeringFilter();
    }
}
