package io.github.headgate.autoconfigure;

import io.github.headgate.core.policy.Ticker;
import io.github.headgate.gateway.AdmissionFilter;
import io.github.headgate.gateway.EdgeFilter;
import io.github.headgate.gateway.Exemptions;
import io.github.headgate.gateway.Gatekeeper;
import io.github.headgate.gateway.Generations;
import io.github.headgate.gateway.Notices;
import io.github.headgate.gateway.OutcomeFilter;
import io.github.headgate.gateway.ProblemWriter;
import io.github.headgate.gateway.Refusals;
import io.github.headgate.gateway.ReleaseFilter;
import io.github.headgate.gateway.UnroutedMapping;
import io.github.headgate.internal.upstream.SteeringFilter;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.spi.RejectionListener;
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

/** The beans on the request path. */
@Configuration(proxyBeanMethods = false)
final class FilterConfiguration {

    @Bean
    @ConditionalOnMissingBean
    RefusalWriter headgateRefusalWriter(ServerCodecConfigurer codecs) {
        return new ProblemWriter(codecs.getWriters());
    }

    @Bean
    @ConditionalOnMissingBean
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
    @ConditionalOnMissingBean
    Gatekeeper headgateGatekeeper(
            Generations generations, Refusals refusals, ObjectProvider<Clock> clock, Notices notices) {
        return new Gatekeeper(generations, refusals, wallClock(clock), notices);
    }

    @Bean
    @ConditionalOnMissingBean
    AdmissionFilter headgateAdmissionFilter(Gatekeeper gatekeeper, Ticker ticker) {
        return new AdmissionFilter(gatekeeper, ticker);
    }

    @Bean
    @ConditionalOnMissingBean
    ReleaseFilter headgateReleaseFilter() {
        return new ReleaseFilter();
    }

    @Bean
    @ConditionalOnMissingBean
    OutcomeFilter headgateOutcomeFilter(Gatekeeper gatekeeper, Ticker ticker, ObjectProvider<Clock> clock) {
        return new OutcomeFilter(gatekeeper, ticker, wallClock(clock));
    }

    @Bean
    @ConditionalOnMissingBean
    Exemptions headgateExemptions(ApplicationContext context) {
        return new Exemptions(context, ActuatorPaths.onMainPort(context));
    }

    @Bean
    @ConditionalOnMissingBean
    UnroutedMapping headgateUnroutedMapping(Gatekeeper gatekeeper, Exemptions exemptions, ApplicationContext context) {
        // An injected provider would leave out this bean, which has to find its own place among the others.
        return new UnroutedMapping(gatekeeper, exemptions, context.getBeanProvider(HandlerMapping.class));
    }

    @Bean
    @ConditionalOnMissingBean
    EdgeFilter headgateEdgeFilter(Gatekeeper gatekeeper, Exemptions exemptions, Ticker ticker) {
        return new EdgeFilter(gatekeeper, exemptions, ticker);
    }

    @Bean
    @ConditionalOnClass(name = "org.springframework.cloud.loadbalancer.core.ReactorLoadBalancer")
    SteeringFilter headgateSteeringFilter() {
        return new SteeringFilter();
    }

    /** Headgate uses the application's clock if it has one, but adds none that could clash with it. */
    private static Clock wallClock(ObjectProvider<Clock> clock) {
        return clock.getIfUnique(Clock::systemUTC);
    }
}
