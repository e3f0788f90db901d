package io.github.headgate.internal.upstream;

import java.net.URI;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.filter.ReactiveLoadBalancerClientFilter;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Stands just before the load balancer, and has it pick again for as long as {@link UpstreamCall} finds a full instance. */
public final class SteeringFilter implements GlobalFilter, Ordered {

    /** Holds the request's {@link Steering}, if a policy steers it. */
    static final String ATTRIBUTE = "io.github.headgate.steering";

    /** Set where an instance was found full, and taken here. */
    static final class Steering {
        /** False if this filter never saw the request, and so would not pick again. */
        volatile boolean listening;

        volatile boolean pickAgain;
    }

    @Override
    public int getOrder() {
        return ReactiveLoadBalancerClientFilter.LOAD_BALANCER_CLIENT_FILTER_ORDER - 1;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        Steering steering = exchange.getAttribute(ATTRIBUTE);
        URI service = steering == null ? null : exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
        if (steering == null || service == null) {
            return chain.filter(exchange);
        }
        steering.listening = true;
        return chain.filter(exchange).then(Mono.defer(() -> {
            if (!steering.pickAgain) {
                return Mono.empty();
            }
            steering.pickAgain = false;
            // The balancer has replaced the service's URL with the instance's.
            exchange.getAttributes().put(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR, service);
            return filter(exchange, chain);
        }));
    }
}
