package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.internal.generation.Generation;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Presents exchanges to the engine. Safe for any thread. */
public final class ExchangeRequests {

    public final Routes routes;
    final ClientLookup lookup;

    public ExchangeRequests(ClientLookup lookup, Routes routes) {
        this.lookup = lookup;
        this.routes = routes;
    }

    /**
     * With no route, the request is unrouted.
     *
     * @param context the subscriber's, in which Spring Security keeps the principal
     */
    public ExchangeRequest of(
            ServerWebExchange exchange,
            Generation generation,
            @Nullable RouteBinding binding,
            ContextView context,
            RequestView.Purpose purpose) {
        ExchangeState state = ExchangeState.find(exchange);
        ClientConnection connection = state == null ? ClientConnection.of(exchange) : state.connection;
        List<String> listeners = generation.listeners().names().isEmpty()
                ? List.of()
                : generation
                        .listeners()
                        .at(
                                connection.localPort(),
                                Objects.requireNonNullElse(
                                        exchange.getRequest().getURI().getHost(), ""));

        Placement placement;
        if (purpose == RequestView.Purpose.READ_USAGE) {
            placement = generation.placeUsageRequest(listeners);
        } else if (listeners.isEmpty()) {
            placement = binding == null ? Placement.UNROUTED : binding.placementIn(generation);
        } else {
            placement = generation.place(binding == null ? null : binding.facts, listeners);
        }
        if (binding != null) {
            placement = generation.placeOtherReadings(placement, routes.pathOf(exchange));
        }
        return new ExchangeRequest(this, exchange, connection, generation, binding, placement, context, purpose);
    }

    /** To read the address and other facts from, outside admission. */
    public ExchangeRequest read(ServerWebExchange exchange, Generation generation) {
        return of(exchange, generation, null, Context.empty(), RequestView.Purpose.SERVE);
    }
}
