package io.github.headgate.internal.gateway;

import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.body.IncomingBody;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.upstream.ConsumerHeader;
import io.github.headgate.internal.upstream.UpstreamCall;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Has the {@link RateLimitEngine} decide a routed request, and refuses it or passes it on. */
public final class AdmissionFilter implements GlobalFilter, Ordered {

    private final Gatekeeper gatekeeper;
    private final int order;

    public AdmissionFilter(Gatekeeper gatekeeper) {
        this.gatekeeper = gatekeeper;
        this.order = gatekeeper.generations.current().settings().filterOrder();
    }

    @Override
    public int getOrder() {
        return order;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        return Mono.deferContextual(context -> admit(exchange, chain, context));
    }

    private Mono<Void> admit(ServerWebExchange exchange, GatewayFilterChain chain, ContextView context) {
        ExchangeState state = ExchangeState.of(exchange);
        Route route = exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
        Ticket earlier = state.ticket();
        // With a late filter-order, Retry repeats this filter too. The request is still the same one.
        if (earlier != null
                && (earlier.isRefused()
                        || (!earlier.isEnded()
                                && earlier.request().placement().route().equals(route.getId())))) {
            return proceed(exchange, chain, state, earlier);
        }
        Ticket ticket = gatekeeper.admit(exchange, state, route, context, RequestView.Purpose.SERVE);
        if (ticket == null) {
            return chain.filter(
                    naming(IncomingBody.isInUse(exchange) ? IncomingBody.replaying(exchange) : exchange, null));
        }
        return gatekeeper.whenDecided(ticket, () -> {
            gatekeeper.onDecided(exchange, state, ticket);
            return proceed(exchange, chain, state, ticket);
        });
    }

    private Mono<Void> proceed(
            ServerWebExchange exchange, GatewayFilterChain chain, ExchangeState state, Ticket ticket) {
        if (ticket.isRefused()) {
            return gatekeeper.refuse(exchange, ticket);
        }
        // A request may yet have to wait for an instance, and have its body read ahead then.
        boolean needsInstancePermit = UpstreamCall.needsInstancePermit(ticket);
        ServerWebExchange withBody =
                state.connection.hasBody() && (needsInstancePermit || IncomingBody.isInUse(exchange))
                        ? IncomingBody.replaying(exchange)
                        : exchange;
        ServerWebExchange followed =
                gatekeeper.quietlyGet(() -> UpstreamCall.begin(withBody, state, ticket, gatekeeper.ticker));
        Mono<Void> onward = chain.filter(naming(followed == null ? withBody : followed, ticket));
        if (!needsInstancePermit) {
            return onward;
        }
        return onward.then(Mono.defer(() -> ticket.isRefused() ? gatekeeper.refuse(exchange, ticket) : Mono.empty()));
    }

    private ServerWebExchange naming(ServerWebExchange exchange, @Nullable Ticket ticket) {
        return ConsumerHeader.set(
                exchange, gatekeeper.generations.current().settings().client().consumerHeader(), ticket);
    }
}
