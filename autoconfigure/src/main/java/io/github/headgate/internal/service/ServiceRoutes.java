package io.github.headgate.internal.service;

import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.internal.exchange.ListedRoute;
import io.github.headgate.internal.exchange.RouteBinding;
import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.identity.PathPatterns;
import io.github.headgate.internal.identity.PathReadings;
import io.github.headgate.internal.routing.DeclaredRoute;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.settings.Settings;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.http.server.RequestPath;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Flux;

/**
 * The routes of a service. A request's route is the first under {@code headgate.routes} whose paths and methods match, or
 * else its handler's pattern. Safe for any thread.
 */
public final class ServiceRoutes implements Routes {

    /** For a handler that was found by no pattern. */
    private static final String ANY_PATH = "/**";

    /** A controller's method, under one of its patterns. With no methods, it takes any. */
    public record Handler(String pattern, Set<RequestMethod> methods, HandlerMethod method) {}

    private record Named(Settings.NamedRoute route, PathPatterns paths) {

        /** Under another reading of its path alone, a request meets the route's limits but gets nothing by its name. */
        boolean matches(ServerHttpRequest request) {
            return (route.methods().isEmpty() || route.methods().contains(methodOf(request)))
                    && (paths.isEmpty()
                            || paths.matchAsSent(request.getPath())
                            || paths.match(PathReadings.of(request.getPath())) == ConditionMatch.EVERY_READING);
        }

        /** Spring serves HEAD with the handler of GET. */
        private String methodOf(ServerHttpRequest request) {
            String method = request.getMethod().name();
            return method.equals("HEAD") && route.methods().contains("GET") ? "GET" : method;
        }
    }

    private record Compiled(Generation generation, List<Named> routes) {}

    private record Key(
            String route,
            @Nullable Class<?> controller,
            @Nullable Method method) {}

    private final Generations generations;
    private final Environment environment;
    private final Supplier<Stream<Handler>> handlers;
    private final Map<Key, RouteBinding> bindings = new ConcurrentHashMap<>();
    private volatile @Nullable Compiled compiled;

    public ServiceRoutes(Generations generations, Environment environment, Supplier<Stream<Handler>> handlers) {
        this.generations = generations;
        this.environment = environment;
        this.handlers = handlers;
    }

    public RouteBinding routeOf(ServerWebExchange exchange, @Nullable String pattern, @Nullable Object handler) {
        for (Named named : named()) {
            if (named.matches(exchange.getRequest())) {
                return bind(named.route.name(), handler);
            }
        }
        return bind(pattern == null ? ANY_PATH : pattern, handler);
    }

    private RouteBinding bind(String route, @Nullable Object handler) {
        HandlerMethod method = handler instanceof HandlerMethod annotated ? annotated : null;
        return bindings.computeIfAbsent(
                method == null ? new Key(route, null, null) : new Key(route, method.getBeanType(), method.getMethod()),
                key -> new RouteBinding(RouteFacts.inService(
                        route, method == null ? List.of() : LimitedAnnotations.on(method), List.of(), environment)));
    }

    private List<Named> named() {
        Generation running = generations.current();
        Compiled latest = compiled;
        if (latest == null || !latest.generation.equals(running)) {
            latest = new Compiled(
                    running,
                    running.settings().namedRoutes().stream()
                            .map(route -> new Named(
                                    route,
                                    new PathPatterns(
                                            route.paths(), running.identity().basePath(), false)))
                            .toList());
            compiled = latest;
        }
        return latest.routes;
    }

    /** The named ones, then the handlers' with the most specific first, and last one for whatever else may take a request. */
    @Override
    public Flux<Listed> all() {
        return Flux.fromStream(() -> {
            List<Entry> byPattern = Stream.concat(
                            handlers.get()
                                    .sorted(Comparator.comparing(
                                            handler -> PathPatternParser.defaultInstance.parse(handler.pattern)))
                                    .map(this::entryOf),
                            Stream.of(new Entry(
                                    listed(bind(ANY_PATH, null).facts, List.of(), Set.of()), null, List.of())))
                    .toList();
            Stream<Entry> named = named().stream()
                    .map(Named::route)
                    .map(route -> new Entry(
                            listed(
                                    RouteFacts.inService(route.name(), List.of(), route.paths(), environment),
                                    route.paths(),
                                    route.methods()),
                            null,
                            byPattern));
            return Stream.concat(named, byPattern.stream());
        });
    }

    private Entry entryOf(Handler handler) {
        Set<String> methods = handler.methods.stream().map(RequestMethod::name).collect(Collectors.toSet());
        return new Entry(
                listed(bind(handler.pattern, handler.method).facts, List.of(handler.pattern), methods),
                handler.method,
                List.of());
    }

    private ListedRoute listed(RouteFacts facts, List<String> paths, Set<String> methods) {
        return new ListedRoute(DeclaredRoute.inService(
                facts, paths, methods, generations.current().identity().basePath()));
    }

    /** A route with its handler, or a named one with the handlers that may be behind it. */
    private final class Entry implements Listed {

        private final ListedRoute route;
        private final @Nullable HandlerMethod handler;
        private final List<Entry> behind;

        Entry(ListedRoute route, @Nullable HandlerMethod handler, List<Entry> behind) {
            this.route = route;
            this.handler = handler;
            this.behind = behind;
        }

        @Override
        public RouteBinding binding() {
            return route.binding();
        }

        @Override
        public @Nullable RouteBinding match(ServerWebExchange exchange) {
            RouteBinding own = route.match(exchange);
            return own == null
                    ? null
                    : behind.stream()
                            .filter(entry -> entry.match(exchange) != null)
                            .findFirst()
                            .map(entry -> bind(own.facts.id(), entry.handler))
                            .orElse(own);
        }

        @Override
        public boolean mayTake(RequestPath path) {
            return route.mayTake(path);
        }

        @Override
        public boolean isSure(boolean methodKnown, boolean hostKnown) {
            return route.isSure(methodKnown, hostKnown);
        }
    }
}
