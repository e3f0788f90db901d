package io.github.headgate.autoconfigure;

import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.servlet.ServletExchange;
import io.github.headgate.spi.ConsumerResolver;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.spi.RejectionListener;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.cors.UrlBasedCorsConfigurationSource;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Presents a servlet application's own beans in the reactive forms that the rest of Headgate knows. */
@Configuration(proxyBeanMethods = false)
final class ServletApiConfiguration {

    @Bean
    @ConditionalOnBean(io.github.headgate.spi.servlet.ConsumerResolver.class)
    ConsumerResolver headgateConsumerResolver(io.github.headgate.spi.servlet.ConsumerResolver own) {
        return exchange -> Mono.fromCallable(() -> own.resolve(requestOf(exchange)));
    }

    @Bean
    @ConditionalOnBean(io.github.headgate.spi.servlet.RefusalWriter.class)
    RefusalWriter headgateRefusalWriter(io.github.headgate.spi.servlet.RefusalWriter own) {
        return (exchange, refusal) -> Mono.fromCallable(() -> {
            own.write(requestOf(exchange), ServletExchange.behind(exchange).servletResponse(), refusal);
            return null;
        });
    }

    @Bean
    @ConditionalOnBean(io.github.headgate.spi.servlet.RejectionListener.class)
    RejectionListener headgateRejectionListener(
            List<io.github.headgate.spi.servlet.RejectionListener> own, Notices notices) {
        return (exchange, refusal) -> Flux.fromIterable(own)
                .flatMap(listener -> Mono.fromRunnable(() -> listener.onRejection(requestOf(exchange), refusal))
                        .doOnError(failure -> notices.beanFailed("A RejectionListener", failure))
                        .onErrorComplete())
                .then();
    }

    /** A filter's rules, and those of Spring Security's source. Spring MVC applies its own before Headgate decides. */
    @Bean
    FilterConfiguration.CorsRules headgateCorsRules(ApplicationContext context) {
        List<Filter> filters = new ArrayList<>(
                context.getBeanProvider(CorsFilter.class).orderedStream().toList());
        context.getBeanProvider(UrlBasedCorsConfigurationSource.class)
                .ifUnique(source -> filters.add(new CorsFilter(source)));
        return new FilterConfiguration.CorsRules(filters.stream()
                .<WebFilter>map(filter -> (exchange, chain) -> Mono.fromCallable(() -> {
                    filter.doFilter(
                            requestOf(exchange),
                            ServletExchange.behind(exchange).servletResponse(),
                            (request, response) -> {});
                    return null;
                }))
                .toList());
    }

    private static HttpServletRequest requestOf(ServerWebExchange exchange) {
        return ServletExchange.behind(exchange).servletRequest();
    }
}
