package io.github.headgate.autoconfigure;

import io.github.headgate.internal.exchange.ClientLookup;
import io.github.headgate.internal.exchange.ExchangeRequests;
import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.refusal.ProblemWriter;
import io.github.headgate.internal.refusal.Refusals;
import io.github.headgate.spi.ConsumerResolver;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.spi.RejectionListener;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** The beans on the request path that every server has. */
@Configuration(proxyBeanMethods = false)
final class FilterConfiguration {

    /** A servlet application has no reactive codecs of its own, and gets Spring's defaults. */
    static ServerCodecConfigurer codecsOf(ApplicationContext context) {
        return context.getBeanProvider(ServerCodecConfigurer.class).getIfUnique(ServerCodecConfigurer::create);
    }

    @Bean
    Refusals headgateRefusals(
            ObjectProvider<RejectionListener> listeners,
            ObjectProvider<RefusalWriter> writer,
            CorsRules cors,
            ObjectProvider<Clock> clock,
            Notices notices,
            ApplicationContext context) {
        return new Refusals(
                listeners.orderedStream().toList(),
                writer.getIfAvailable(() -> new ProblemWriter(codecsOf(context).getWriters())),
                cors.rules(),
                wallClock(clock),
                notices);
    }

    /** The application's, for refusals that are made before anything has applied them. */
    record CorsRules(List<WebFilter> rules) {}

    /** What {@code resolver:} selectors may name, by bean name. */
    record KeyResolvers(Map<String, Function<ServerWebExchange, Mono<String>>> byName) {}

    @Bean
    ExchangeRequests headgateExchangeRequests(
            ObjectProvider<ConsumerResolver> consumerResolver,
            Optional<KeyResolvers> keyResolvers,
            Notices notices,
            Routes routes) {
        return new ExchangeRequests(
                new ClientLookup(
                        consumerResolver.getIfAvailable(),
                        keyResolvers.map(KeyResolvers::byName).orElse(Map.of()),
                        notices),
                routes);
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

    /** A servlet container makes its filters before the actuator can be asked for its paths. */
    @Bean
    Exemptions headgateExemptions(ApplicationContext context) {
        return new Exemptions(context, () -> ActuatorPaths.onMainPort(context));
    }

    /** Headgate uses the application's clock if it has one, but adds none that could clash with it. */
    private static Clock wallClock(ObjectProvider<Clock> clock) {
        return clock.getIfUnique(Clock::systemUTC);
    }
}
