package io.github.headgate.internal.gateway;

import io.github.headgate.internal.exchange.RouteBinding;
import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.migration.MigrationWarnings;
import io.github.headgate.internal.routing.RouteFacts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.cloud.gateway.config.HttpClientProperties;
import org.springframework.cloud.gateway.handler.predicate.PathRoutePredicateFactory;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The routes of the WebFlux gateway. Safe for any thread. */
public final class GatewayRoutes implements Routes {

    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final Supplier<RouteLocator> locator;
    private final GatewayProperties properties;
    private final HttpClientProperties client;
    private final Map<String, Bound> byId = new ConcurrentHashMap<>();

    public GatewayRoutes(Supplier<RouteLocator> locator, GatewayProperties properties, HttpClientProperties client) {
        this.locator = locator;
        this.properties = properties;
        this.client = client;
    }

    @SuppressWarnings("ReferenceEquality") // A refresh builds new routes, and comparing their contents is slow.
    RouteBinding bindingOf(Route route) {
        Bound bound = byId.get(route.getId());
        if (bound == null || bound.route != route) {
            bound = new Bound(route);
            byId.put(route.getId(), bound);
        }
        return bound.binding;
    }

    /** Lets go of the routes from before a refresh. */
    public void forget() {
        byId.clear();
    }

    @Override
    public Flux<Listed> all() {
        return Flux.defer(() -> locator.get().getRoutes()).map(Bound::new);
    }

    @Override
    public @Nullable Duration defaultTimeout() {
        return client.getResponseTimeout();
    }

    @Override
    public PathContainer pathOf(ServerWebExchange exchange) {
        PathContainer matched = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_PREDICATE_PATH_CONTAINER_ATTR);
        return matched != null ? matched : exchange.getRequest().getPath();
    }

    @Override
    public Map<String, String> variablesOf(ServerWebExchange exchange) {
        return ServerWebExchangeUtils.getUriTemplateVariables(exchange);
    }

    /** The ReadBody predicate leaves one. */
    @Override
    public @Nullable ServerHttpRequest cachedRequestOf(ServerWebExchange exchange) {
        return exchange.getAttribute(ServerWebExchangeUtils.CACHED_SERVER_HTTP_REQUEST_DECORATOR_ATTR);
    }

    private final class Bound implements Listed {

        private final Route route;
        private final RouteBinding binding;

        Bound(Route route) {
            List<String> paths = new ArrayList<>();
            route.getPredicate().accept(predicate -> {
                if (predicate.getConfig() instanceof PathRoutePredicateFactory.Config path) {
                    paths.addAll(path.getPatterns());
                }
            });
            this.route = route;
            this.binding = new RouteBinding(
                    new RouteFacts(route.getId(), route.getUri(), route.getMetadata(), List.copyOf(paths)));
        }

        @Override
        public RouteBinding binding() {
            return binding;
        }

        /** The gateway, too, passes over a route whose predicate fails. */
        @Override
        public @Nullable RouteBinding match(ServerWebExchange exchange) {
            exchange.getAttributes().put(ServerWebExchangeUtils.GATEWAY_PREDICATE_ROUTE_ATTR, route.getId());
            Boolean matches = Mono.defer(() -> Mono.from(route.getPredicate().apply(exchange)))
                    .timeout(TIMEOUT)
                    .onErrorReturn(false)
                    .block();
            return Boolean.TRUE.equals(matches) ? binding : null;
        }

        /** Only the properties say what a route's predicates are. */
        @Override
        public boolean isSure(boolean methodKnown, boolean hostKnown) {
            return properties.getRoutes().stream()
                    .filter(declared -> route.getId().equals(declared.getId()))
                    .anyMatch(declared -> declared.getPredicates().stream()
                            .allMatch(predicate -> switch (String.valueOf(predicate.getName())) {
                                case "Path" -> true;
                                case "Method" -> methodKnown;
                                case "Host" -> hostKnown;
                                default -> false;
                            }));
        }

        @Override
        public boolean hasFilters() {
            return !route.getFilters().isEmpty();
        }

        @Override
        public Stream<String> warnings() {
            return MigrationWarnings.of(route);
        }
    }
}
