package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.routing.RouteFacts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.handler.predicate.PathRoutePredicateFactory;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.web.server.ServerWebExchange;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Presents exchanges to the engine. Safe for any thread. */
public final class ExchangeRequests {

    final ClientLookup lookup;
    private final Supplier<@Nullable Duration> defaultTimeout;
    private final Map<String, RouteBinding> bindings = new ConcurrentHashMap<>();

    /** @param defaultTimeout the gateway's response timeout, for routes that have none of their own */
    public ExchangeRequests(ClientLookup lookup, Supplier<@Nullable Duration> defaultTimeout) {
        this.lookup = lookup;
        this.defaultTimeout = defaultTimeout;
    }

    public static RouteFacts factsOf(Route route) {
        List<String> paths = new ArrayList<>();
        route.getPredicate().accept(predicate -> {
            if (predicate.getConfig() instanceof PathRoutePredicateFactory.Config path) {
                paths.addAll(path.getPatterns());
            }
        });
        return new RouteFacts(route.getId(), route.getUri(), route.getMetadata(), List.copyOf(paths));
    }

    public ClientLookup lookup() {
        return lookup;
    }

    public @Nullable Duration defaultTimeout() {
        return defaultTimeout.get();
    }

    /**
     * With no route, the request is unrouted.
     *
     * @param context the subscriber's, in which Spring Security keeps the principal
     */
    public ExchangeRequest of(
            ServerWebExchange exchange,
            Generation generation,
            @Nullable Route route,
            ContextView context,
            RequestView.Purpose purpose) {
        ExchangeState state = ExchangeState.find(exchange);
        ClientConnection connection = state == null ? new ClientConnection(exchange) : state.connection;
        List<String> listeners = generation.listeners().names().isEmpty()
                ? List.of()
                : generation
                        .listeners()
                        .at(
                                connection.localPort(),
                                Objects.requireNonNullElse(
                                        exchange.getRequest().getURI().getHost(), ""));
        RouteBinding binding = route == null ? null : bindingOf(route, generation);
        Placement placement;
        if (purpose == RequestView.Purpose.READ_USAGE) {
            placement = generation.placeUsageRequest(listeners);
        } else if (listeners.isEmpty()) {
            placement = binding == null ? Placement.UNROUTED : binding.placement();
        } else {
            placement = generation.place(binding == null ? null : binding.facts(), listeners);
        }
        if (binding != null) {
            placement = generation.placeOtherReadings(placement, ExchangeRequest.pathOf(exchange));
        }
        return new ExchangeRequest(this, exchange, connection, generation, binding, placement, context, purpose);
    }

    /** To read the address and other facts from, outside admission. */
    public ExchangeRequest read(ServerWebExchange exchange, Generation generation) {
        return of(exchange, generation, null, Context.empty(), RequestView.Purpose.SERVE);
    }

    private RouteBinding bindingOf(Route route, Generation generation) {
        RouteBinding binding = bindings.get(route.getId());
        if (binding == null || !binding.isOf(route, generation)) {
            binding = new RouteBinding(route, generation, factsOf(route));
            bindings.put(route.getId(), binding);
        }
        return binding;
    }

    /** Lets go of the routes from before a refresh. */
    public void forgetRoutes() {
        bindings.clear();
    }
}
