package io.github.headgate.internal.mvc;

import io.github.headgate.internal.exchange.ListedRoute;
import io.github.headgate.internal.exchange.RouteBinding;
import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.routing.DeclaredRoute;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.routing.RoutingProperties;
import io.github.headgate.internal.servlet.ServletExchange;
import io.github.headgate.internal.servlet.ServletRoutes;
import io.github.headgate.internal.settings.Server;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.server.mvc.common.MvcUtils;
import org.springframework.core.env.Environment;
import org.springframework.core.io.Resource;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RequestPredicate;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import reactor.core.publisher.Flux;

/** The routes of the MVC gateway. Those of the properties are known in full, and those of Java code by their ids. Safe for any thread. */
public final class MvcGatewayRoutes implements Routes, ServletRoutes {

    /** The gateway sets a route's id only while it tests that route, so the one that was tested last is kept. */
    private static final String LAST_TESTED = MvcGatewayRoutes.class.getName() + ".lastTested";

    private final Environment environment;
    private final Supplier<Stream<RouterFunction<?>>> functions;
    private final Runnable onNewRoute;
    private final Map<String, RouteBinding> inCode = new ConcurrentHashMap<>();
    private volatile Map<String, ListedRoute> declared = Map.of();
    private final @Nullable Duration timeout;

    /** @param onNewRoute runs when a request takes a route that has no id, and so could not be listed before */
    public MvcGatewayRoutes(
            Environment environment, Supplier<Stream<RouterFunction<?>>> functions, Runnable onNewRoute) {
        this.environment = environment;
        this.functions = functions;
        this.onNewRoute = onNewRoute;
        this.timeout = RoutingProperties.timeout(environment, Server.MVC_GATEWAY);
        refresh();
    }

    /** Reads the properties, as the gateway does after a refresh. */
    public void refresh() {
        Map<String, ListedRoute> fresh = new LinkedHashMap<>();
        DeclaredRoute.allIn(environment, Server.MVC_GATEWAY)
                .forEach(route -> fresh.put(route.route().id(), new ListedRoute(route)));
        declared = fresh;
    }

    @Override
    public void onAttribute(ServletExchange exchange, String name, @Nullable Object value) {
        if (value == null) {
            return;
        }
        if (name.equals(MvcUtils.GATEWAY_ROUTE_ID_ATTR)) {
            exchange.getAttributes().put(LAST_TESTED, value);
        } else if (name.equals(RouterFunctions.MATCHING_PATTERN_ATTRIBUTE)
                && exchange.servletRequest().getAttribute(MvcUtils.GATEWAY_ROUTE_ID_ATTR) == null) {
            exchange.getAttributes().remove(LAST_TESTED); // A function with no id has matched.
        }
    }

    @Override
    public @Nullable RouteBinding routeOf(
            ServletExchange exchange, @Nullable String pattern, @Nullable Object handler) {
        if (!(handler instanceof HandlerFunction)) {
            return null;
        }
        String id = exchange.getAttributeOrDefault(LAST_TESTED, Objects.requireNonNullElse(pattern, "/**"));
        ListedRoute route = declared.get(id);
        RouteBinding known = route != null ? route.binding() : inCode.get(id);
        if (known == null) {
            known = bindInCode(id);
            onNewRoute.run();
        }
        return known;
    }

    private RouteBinding bindInCode(String id) {
        return inCode.computeIfAbsent(
                id, absent -> new RouteBinding(new RouteFacts(id, RouteFacts.SET_BY_A_FILTER, Map.of(), List.of())));
    }

    @Override
    public Flux<Listed> all() {
        return Flux.fromStream(() -> {
            Map<String, ListedRoute> known = declared;
            functions
                    .get()
                    .forEach(function -> function.accept(new Ids(id -> {
                        if (!known.containsKey(id)) {
                            bindInCode(id);
                        }
                    })));
            return Stream.concat(
                    known.values().stream(),
                    inCode.values().stream()
                            .filter(route -> !known.containsKey(route.facts.id()))
                            .map(InCode::new));
        });
    }

    @Override
    public @Nullable Duration defaultTimeout() {
        return timeout;
    }

    /** Its predicates need a live request, so a look-up can only name it. */
    private record InCode(RouteBinding binding) implements Listed {

        @Override
        public @Nullable RouteBinding match(ServerWebExchange exchange) {
            return null;
        }

        @Override
        public boolean isSure(boolean methodKnown, boolean hostKnown) {
            return false;
        }
    }

    private record Ids(Consumer<String> found) implements RouterFunctions.Visitor {

        @Override
        public void attributes(Map<String, Object> attributes) {
            if (attributes.get(MvcUtils.GATEWAY_ROUTE_ID_ATTR) instanceof String id) {
                found.accept(id);
            }
        }

        @Override
        public void startNested(RequestPredicate predicate) {}

        @Override
        public void endNested(RequestPredicate predicate) {}

        @Override
        public void route(RequestPredicate predicate, HandlerFunction<?> handler) {}

        @Override
        public void resources(Function<ServerRequest, Optional<Resource>> lookup) {}

        @Override
        public void unknown(RouterFunction<?> function) {}
    }
}
