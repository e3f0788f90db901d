package io.github.headgate.gateway;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.internal.exchange.MonoOnTermination;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.filter.NettyWriteResponseFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Gives permits back at the upstream's final headers: after Retry has chosen an attempt, and before the body is
 * written. The commit would be too late, because an event stream commits only at its first event.
 */
public final class ReleaseFilter implements GlobalFilter, Ordered {

    @Override
    public int getOrder() {
        return NettyWriteResponseFilter.WRITE_RESPONSE_FILTER_ORDER + 1;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        Ticket ticket = Gatekeeper.ticketOf(exchange);
        // With a later filter-order, the decision is still to come, also for a request that was forwarded here.
        Route route = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
        if (ticket == null
                || route == null
                || ticket.holdsPermits()
                || !ticket.request().placement().route().equals(route.getId())) {
            return new MonoOnTermination(chain.filter(exchange), () -> release(exchange));
        }
        return chain.filter(exchange);
    }

    private static void release(ServerWebExchange exchange) {
        Ticket ticket = Gatekeeper.ticketOf(exchange);
        if (ticket != null) {
            ticket.onHeaders();
        }
    }
}
