package io.github.headgate.internal.migration;

import io.github.headgate.internal.response.ResponseRules;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.factory.RequestRateLimiterGatewayFilterFactory;
import org.springframework.cloud.gateway.filter.ratelimit.AbstractRateLimiter;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter;
import org.springframework.cloud.gateway.route.RouteDefinitionRouteLocator;
import org.springframework.cloud.gateway.support.NameUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Takes the place of the gateway's {@code RequestRateLimiter} factory. It moves a filter onto Headgate wherever the filter
 * would have used a {@code RedisRateLimiter} with the route's own numbers, whether by default or by name.
 */
public final class MigratingFilterFactory extends RequestRateLimiterGatewayFilterFactory {

    /** By name, because that class needs Spring Data Redis. A subclass has rules of its own, and is left alone. */
    private static final String REDIS_RATE_LIMITER =
            "org.springframework.cloud.gateway.filter.ratelimit.RedisRateLimiter";

    private final AbstractRateLimiter<?> headgate;
    private final String headerNames;

    /**
     * The filter as it stands in a route.
     *
     * @param numbers what it was given, as text; null if it was not moved
     * @param whyNotMoved null if it was moved
     */
    record Filter(
            GatewayFilter limiting,
            String headerNames,
            @Nullable String numbers,
            @Nullable String whyNotMoved) implements GatewayFilter {

        @Override
        public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
            if (numbers != null && exchange.getRequest().getHeaders().getFirst(HttpHeaders.ORIGIN) != null) {
                ServerHttpResponse response = exchange.getResponse();
                response.beforeCommit(
                        () -> Mono.fromRunnable(() -> ResponseRules.expose(response.getHeaders(), headerNames)));
            }
            return limiting.filter(exchange, chain);
        }
    }

    /** Takes the settings of the gateway's factory, and the names of the headers that {@code headgate} writes. */
    public MigratingFilterFactory(
            RequestRateLimiterGatewayFilterFactory original, AbstractRateLimiter<?> headgate, String headerNames) {
        super(original.getDefaultRateLimiter(), original.getDefaultKeyResolver());
        BeanUtils.copyProperties(original, this);
        this.headgate = headgate;
        this.headerNames = headerNames;
    }

    @Override
    public String name() {
        return NameUtils.normalizeFilterFactoryName(RequestRateLimiterGatewayFilterFactory.class);
    }

    /** The gateway has just told the limiters of this filter's arguments, so Headgate's holds its numbers by now. */
    @Override
    public GatewayFilter apply(Config config) {
        RateLimiter<?> limiter = Objects.requireNonNullElse(config.getRateLimiter(), getDefaultRateLimiter());
        Object numbers = headgate.getConfig().get(Objects.requireNonNullElse(config.getRouteId(), ""));
        if (numbers == null) {
            numbers = headgate.getConfig().get(RouteDefinitionRouteLocator.DEFAULT_FILTERS);
        }
        String type = ClassUtils.getUserClass(limiter).getName();
        if (!limiter.equals(headgate) && !type.equals(REDIS_RATE_LIMITER)) {
            return new Filter(super.apply(config), headerNames, null, "its limiter is a " + type);
        }
        if (numbers == null) {
            return new Filter(super.apply(config), headerNames, null, "it has no redis-rate-limiter arguments");
        }
        config.setRateLimiter(headgate);
        return new Filter(super.apply(config), headerNames, numbers.toString(), null);
    }
}
