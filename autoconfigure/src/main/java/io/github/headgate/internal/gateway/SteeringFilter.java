package io.github.headgate.internal.gateway;

import io.github.headgate.internal.upstream.UpstreamCall;
import java.net.URI;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.filter.ReactiveLoadBalancerClientFilter;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Stands just before the load balancer, and has it pick again for as long as the ticket wants another instance. */
public final class SteeringFilter implements GlobalFilter, Ordered {

    @Override
    public int getOrder() {
        return ReactiveLoadBalancerClientFilter.LOAD_BALANCER_CLIENT_FILTER_ORDER - 1;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        UpstreamCall call = UpstreamCall.of(exchange);
        URI service = call == null || !call.ticket.duties().steers()
                ? null
                : exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
        return call == null || service == null ? chain.filter(exchange) : pick(exchange, chain, call, service, 1);
    }

    private static Mono<Void> pick(
            ServerWebExchange exchange, GatewayFilterChain chain, UpstreamCall call, URI service, int picks) {
        call.picks = picks;
        return chain.filter(exchange).then(Mono.defer(() -> {
            if (!call.ticket.wantsOtherInstance() || call.state.isEnded()) {
                return Mono.empty();
            }
            // The balancer has replaced the service's URL with the instance's.
            exchange.getAttributes().put(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR, service);
            return pick(exchange, chain, call, service, picks + 1);
        }));
    }
}
