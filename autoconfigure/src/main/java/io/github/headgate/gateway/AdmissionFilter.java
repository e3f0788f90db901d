package io.github.headgate.gateway;

import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.body.KeptBody;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.github.headgate.internal.upstream.UpstreamCall;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Has a routed request decided, refuses it or passes it on, and closes its ticket however it ends. */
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
        Ticket earlier = Gatekeeper.claim(exchange) ? null : Gatekeeper.ticketOf(exchange);
        if (earlier != null && earlier.isRefused()) {
            return Mono.empty(); // With a late filter-order, Retry repeats a request that has had its refusal.
        }
        return Mono.deferContextual(context -> admit(exchange, chain, context));
    }

    private Mono<Void> admit(ServerWebExchange exchange, GatewayFilterChain chain, ContextView context) {
        Route route = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
        Ticket earlier = Gatekeeper.ticketOf(exchange);
        if (earlier != null
                && route != null
                && earlier.request().placement().route().equals(route.getId())) {
            gatekeeper.close(exchange, earlier); // Retry is starting another try, which takes permits of its own.
        }
        Ticket ticket = gatekeeper.admit(exchange, route, context, RequestView.Purpose.SERVE);
        if (ticket == null) {
            return chain.filter(exchange);
        }
        Mono<Void> waiting = gatekeeper.awaitDecision(exchange, ticket);
        if (waiting == null && !ticket.needsFollowing() && ticket.holdings() == null) {
            // Such a ticket holds nothing, and every operator that this common case is spared shows in the throughput.
            return proceed(exchange, chain, ticket);
        }
        Mono<Void> onward = Mono.defer(() -> proceed(exchange, chain, ticket));
        return new MonoOnTermination(waiting == null ? onward : waiting.then(onward), new MonoOnTermination.Listener() {
            @Override
            public void completed() {
                if (!gatekeeper.admitsInsideResponse()) {
                    gatekeeper.close(exchange, ticket);
                }
            }

            @Override
            public void failed(Throwable failure) {
                gatekeeper.close(exchange, ticket);
            }

            // This runs before the cancel travels on, so the outcome filter can tell that it was the client's.
            @Override
            public void cancelled() {
                gatekeeper.close(exchange, ticket);
                // A client that leaves before the response still pays the charges that do not depend on a status.
                gatekeeper.quietly(() -> ticket.settle(UpstreamCall.receipt(exchange, null)));
            }
        });
    }

    private Mono<Void> proceed(ServerWebExchange exchange, GatewayFilterChain chain, Ticket ticket) {
        if (ticket.isRefused()) {
            return gatekeeper.refuse(exchange, ticket);
        }
        ServerWebExchange withBody = ticket.holdings() == null ? exchange : KeptBody.replaying(exchange);
        ServerWebExchange followed = ticket.needsFollowing()
                ? gatekeeper.quietlyGet(() -> UpstreamCall.begin(withBody, ticket, ticker))
                : null;
        Mono<Void> onward = chain.filter(followed == null ? withBody : followed);
        return ticket.instances() == null
                ? onward
                : onward.then(Mono.defer(() -> gatekeeper.refuseIfShedLate(exchange, ticket)));
    }
}
