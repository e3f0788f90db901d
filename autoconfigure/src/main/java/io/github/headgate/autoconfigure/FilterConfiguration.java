package io.github.headgate.autoconfigure;

import io.github.headgate.internal.exchange.ExchangeRequests;
import io.github.headgate.internal.exchange.ProxiedSource;
import io.github.headgate.internal.gateway.AdmissionFilter;
import io.github.headgate.internal.gateway.EdgeFilter;
import io.github.headgate.internal.gateway.Exemptions;
import io.github.headgate.internal.gateway.Gatekeeper;
import io.github.headgate.internal.gateway.OutcomeFilter;
import io.github.headgate.internal.gateway.ReleaseFilter;
import io.github.headgate.internal.gateway.UnroutedMapping;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.refusal.ProblemWriter;
import io.github.headgate.internal.refusal.Refusals;
import io.github.headgate.internal.upstream.SteeringFilter;
import io.github.headgate.internal.upstream.WebSocketConnects;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.spi.RejectionListener;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.gateway.config.GlobalCorsProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.cors.reactive.CorsConfigurationSource;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.cors.reactive.UrlBasedCorsConfigurationSource;
import org.springframework.web.reactive.HandlerMapping;
import reactor.netty.http.server.HttpServer;

/** The beans on the request path. */
@Configuration(proxyBeanMethods = false)
final class FilterConfiguration {

    private static final String BOOT_3_CUSTOMIZER = "org.springframework.boot.web.embedded.netty.NettyServerCustomizer";

    @Bean
    @ConditionalOnMissingBean
    RefusalWriter headgateRefusalWriter(ServerCodecConfigurer codecs) {
        return new ProblemWriter(codecs.getWriters());
    }

    @Bean
    Refusals headgateRefusals(
            ObjectProvider<RejectionListener> listeners,
            RefusalWriter writer,
            ObjectProvider<Clock> clock,
            Notices notices,
            ApplicationContext context) {
        return new Refusals(listeners.orderedStream().toList(), writer, corsRules(context), wallClock(clock), notices);
    }

    /** The three usual homes of CORS rules: a filter, Spring Security's source, and the gateway's properties. */
    private static List<CorsWebFilter> corsRules(ApplicationContext context) {
        List<CorsWebFilter> rules = new ArrayList<>(
                context.getBeanProvider(CorsWebFilter.class).orderedStream().toList());
        context.getBeanProvider(CorsConfigurationSource.class).ifUnique(source -> rules.add(new CorsWebFilter(source)));
        context.getBeanProvider(GlobalCorsProperties.class).ifAvailable(global -> {
            UrlBasedCorsConfigurationSource source = new UrlBasedCorsConfigurationSource();
            source.setCorsConfigurations(global.getCorsConfigurations());
            rules.add(new CorsWebFilter(source));
        });
        return List.copyOf(rules);
    }

    @Bean
    Gatekeeper headgateGatekeeper(
            Generations generations,
            ExchangeRequests requests,
            Refusals refusals,
            ObjectProvider<Clock> clock,
            Notices notices) {
        return new Gatekeeper(generations, requests, refusals, wallClock(clock), notices);
    }

    @Bean
    AdmissionFilter headgateAdmissionFilter(Gatekeeper gatekeeper) {
        return new AdmissionFilter(gatekeeper);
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
    Exemptions headgateExemptions(ApplicationContext context) {
        return new Exemptions(context, ActuatorPaths.onMainPort(context));
    }

    @Bean
    UnroutedMapping headgateUnroutedMapping(Gatekeeper gatekeeper, Exemptions exemptions, ApplicationContext context) {
        // An injected provider would leave out this bean, which has to find its own place among the others.
        return new UnroutedMapping(gatekeeper, exemptions, context.getBeanProvider(HandlerMapping.class));
    }

    @Bean
    EdgeFilter headgateEdgeFilter(Gatekeeper gatekeeper, Exemptions exemptions) {
        return new EdgeFilter(gatekeeper, exemptions);
    }

    @Bean
    @ConditionalOnClass(name = "org.springframework.cloud.loadbalancer.core.ReactorLoadBalancer")
    SteeringFilter headgateSteeringFilter() {
        return new SteeringFilter();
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

    /** Headgate uses the application's clock if it has one, but adds none that could clash with it. */
    private static Clock wallClock(ObjectProvider<Clock> clock) {
        return clock.getIfUnique(Clock::systemUTC);
    }
}
