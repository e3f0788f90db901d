package io.github.headgate.internal.gateway;

import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.upstream.UpstreamCall;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Has the {@link RateLimitEngine} decide a routed request, and refuses it or passes it on. */
public final class AdmissionFilter implements GlobalFilter, Ordered {

    private final Gatekeeper gatekeeper;
    private final GatewayRoutes routes;
    private final int order;

    public AdmissionFilter(Gatekeeper gatekeeper, GatewayRoutes routes) {
        this.routes = routes;
        this.gatekeeper = gatekeeper;
        this.order = gatekeeper.generations.current().settings().filterOrder();
    }

    @Override
    public int getOrder() {
        return order;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        Route route = exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
        return gatekeeper.pass(exchange, () -> routes.bindingOf(route), onward -> proceed(onward, chain));
    }

    private Mono<Void> proceed(ServerWebExchange exchange, GatewayFilterChain chain) {
        Ticket ticket = ExchangeState.of(exchange).ticket();
        if (ticket == null || !UpstreamCall.needsInstancePermit(ticket)) {
            return chain.filter(exchange);
        }
        return chain.filter(exchange)
                .then(Mono.defer(() -> ticket.isRefused() ? gatekeeper.refuse(exchange, ticket) : Mono.empty()));
    }
}
