package io.github.headgate.gateway;

import io.github.headgate.client.Wire;
import io.github.headgate.core.admission.Passage;
import io.github.headgate.core.policy.Ticker;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Decides a routed request, once, and sees that whatever it holds is given back. */
public final class AdmissionFilter implements GlobalFilter, Ordered {

    private final Gatekeeper gatekeeper;
    private final Ticker ticker;
    private final int order;

    public AdmissionFilter(Gatekeeper gatekeeper, Ticker ticker) {
        this.gatekeeper = gatekeeper;
        this.ticker = ticker;
        this.order = gatekeeper.generation().properties().filterOrder();
    }

    @Override
    public int getOrder() {
        return order;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        Visit visit = Visit.begin(exchange);
        if (visit == null) {
            return chain.filter(exchange);
        }
        Route route = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
        Mono<Ruling> deciding = gatekeeper.decide(exchange, route, visit);
        // Most decisions are already made, and every operator spared on that way shows in the throughput.
        boolean decided = visit.ruling() != null || deciding.equals(Mono.empty());
        Mono<Void> onward = decided
                ? proceed(exchange, chain, visit)
                : deciding.then(Mono.defer(() -> proceed(exchange, chain, visit)));
        if (decided && !visit.needsFollowing()) {
            return onward;
        }
        return new Watched(onward, new Watched.Watcher() {
            @Override
            public void completed() {
                gatekeeper.quietly(visit::end);
            }

            @Override
            public void failed(Throwable failure) {
                completed();
            }

            // This runs before the cancel travels on, so the outcome filter can tell that it was the client's.
            @Override
            public void cancelled() {
                gatekeeper.quietly(() -> gatekeeper.clientLeft(visit));
            }
        });
    }

    private Mono<Void> proceed(ServerWebExchange exchange, GatewayFilterChain chain, Visit visit) {
        Ruling ruling = visit.ruling();
        if (ruling != null && ruling.refuses()) {
            return gatekeeper.refuse(exchange, ruling);
        }
        Passage passage = visit.passage();
        if (passage != null && passage.wantsOutcomes()) {
            gatekeeper.quietly(() -> watchUpload(exchange, visit, passage));
        }
        Upload upload = visit.upload();
        return chain.filter(
                upload == null ? exchange : exchange.mutate().request(upload).build());
    }

    private void watchUpload(ServerWebExchange exchange, Visit visit, Passage passage) {
        if (Upload.isPartOf(exchange)) {
            Upload upload = new Upload(exchange.getRequest(), ticker);
            visit.watch(upload);
            if (passage.holdsPermits()) {
                upload.watch(Wire.loop(exchange), visit, passage);
            }
        }
    }
}
