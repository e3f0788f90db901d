package io.github.headgate.gateway;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.github.headgate.internal.upstream.UpstreamAttempt;
import io.github.headgate.internal.upstream.UpstreamCall;
import java.net.URI;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Sits next to the routing filter, where it sees each attempt at the upstream as it really went. */
public final class OutcomeFilter implements GlobalFilter, Ordered {

    private final Gatekeeper gatekeeper;
    private final Ticker ticker;
    private final Clock clock;

    public OutcomeFilter(Gatekeeper gatekeeper, Ticker ticker, Clock clock) {
        this.gatekeeper = gatekeeper;
        this.ticker = ticker;
        this.clock = clock;
    }

    /** Just ahead of the WebSocket routing filter, which ends the chain. */
    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE - 2;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        UpstreamAttempt attempt = gatekeeper.quietlyGet(() -> begin(exchange));
        if (attempt == null) {
            return chain.filter(exchange);
        }
        return new MonoOnTermination(chain.filter(exchange), new MonoOnTermination.Listener() {
            @Override
            public void completed() {
                gatekeeper.quietly(() -> attempt.answered(exchange));
            }

            @Override
            public void failed(Throwable failure) {
                gatekeeper.quietly(() -> attempt.failed(failure));
            }

            @Override
            public void cancelled() {
                gatekeeper.quietly(attempt::cancelled);
            }
        });
    }

    private @Nullable UpstreamAttempt begin(ServerWebExchange exchange) {
        Ticket ticket = Gatekeeper.ticketOf(exchange);
        UpstreamCall call = ticket != null && ticket.needsFollowing() ? UpstreamCall.of(exchange) : null;
        if (call == null) {
            return null;
        }
        // A fallback that forwards into another route says nothing about this route's upstream.
        Route route = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR);
        if (route == null
                || !route.getId().equals(call.ticket().request().placement().route())
                || !leavesAsHttp(exchange)) {
            return null;
        }
        return new UpstreamAttempt(call, ticker, clock);
    }

    private static boolean leavesAsHttp(ServerWebExchange exchange) {
        URI url = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
        return url != null
                && ("http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme()))
                && !ServerWebExchangeUtils.isAlreadyRouted(exchange)
                && !"websocket"
                        .equalsIgnoreCase(exchange.getRequest().getHeaders().getFirst(HttpHeaders.UPGRADE));
    }
}
