package io.github.headgate.internal.gateway;

import io.github.headgate.core.internal.adaptive.AdaptiveController;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.upstream.UpstreamCall;
import io.github.headgate.internal.upstream.UsageRequests;
import java.net.URI;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Stands next to the routing filter, where the instance is known and each try at the upstream shows as it really went.
 * It takes the instance's permit if one is needed, and reports the try to the ticket, the limiters and the {@link
 * AdaptiveController}.
 */
public final class OutcomeFilter implements GlobalFilter, Ordered {

    private final Gatekeeper gatekeeper;
    private final UsageRequests usageRequests;

    public OutcomeFilter(Gatekeeper gatekeeper) {
        this.gatekeeper = gatekeeper;
        this.usageRequests = new UsageRequests(gatekeeper.ticker);
    }

    /** Just ahead of the WebSocket routing filter, which ends the chain. */
    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE - 2;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        ExchangeState state = ExchangeState.of(exchange);
        Ticket ticket = state.ticket();
        if (ticket == null || ServerWebExchangeUtils.isAlreadyRouted(exchange)) {
            return chain.filter(exchange);
        }
        if (ticket.isRefused()) {
            return Mono.empty(); // Retry is repeating a request that an instance's limiter has refused.
        }
        UpstreamCall call = UpstreamCall.of(exchange);
        if (call == null || !goesOverHttp(exchange)) {
            if (!ticket.request().placement().service().isEmpty()) {
                ticket.onTry();
            }
            return ticket.duties().billed() && isWebSocket(exchange)
                    ? WebSocketConnects.reportTo(state, gatekeeper::quietly, chain.filter(exchange))
                    : chain.filter(exchange);
        }
        if (!UpstreamCall.needsInstancePermit(ticket)) {
            return attempt(exchange, chain, call);
        }
        gatekeeper.quietly(() ->
                call.admitToInstance(exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR)));
        // A refusal ends the chain with no error and no status, so that neither Retry nor CircuitBreaker takes it for
        // the upstream's failure. The admission filter then writes it.
        return gatekeeper.whenDecided(
                ticket,
                () -> ticket.isRefused() || ticket.wantsOtherInstance()
                        ? Mono.empty()
                        : attempt(exchange, chain, call));
    }

    private Mono<Void> attempt(ServerWebExchange exchange, GatewayFilterChain chain, UpstreamCall call) {
        ProxiedAttempt attempt = gatekeeper.quietlyGet(() -> new ProxiedAttempt(exchange, call, gatekeeper));
        return attempt == null
                ? chain.filter(exchange)
                : new MonoOnTermination(attempt.send(chain, usageRequests), attempt);
    }

    /** Whether the routing filter is about to send the request. */
    private static boolean goesOverHttp(ServerWebExchange exchange) {
        URI url = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
        return url != null
                && ("http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme()))
                && !isWebSocket(exchange);
    }

    private static boolean isWebSocket(ServerWebExchange exchange) {
        return "websocket".equalsIgnoreCase(exchange.getRequest().getHeaders().getFirst(HttpHeaders.UPGRADE));
    }
}
