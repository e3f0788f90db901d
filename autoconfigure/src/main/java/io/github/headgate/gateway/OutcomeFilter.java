package io.github.headgate.gateway;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.github.headgate.internal.metering.MeteredTry;
import io.github.headgate.internal.upstream.UpstreamAttempt;
import io.github.headgate.internal.upstream.UpstreamCall;
import java.time.Clock;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Stands next to the routing filter, where the instance is known and each try at the upstream shows as it really went.
 * It takes the instance's permit if one is needed, and reports the try.
 */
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
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain rest) {
        Ticket ticket = Gatekeeper.ticketOf(exchange);
        GatewayFilterChain chain = ticket != null && ticket.hasStages() && UpstreamCall.goesOverHttp(exchange)
                ? leaving -> new MeteredTry(leaving, ticket, gatekeeper::quietly).follow(rest::filter)
                : rest;
        if (ticket != null && ticket.isRefused() && UpstreamCall.leaving(exchange) != null) {
            return Mono.empty(); // Retry is repeating a request that an instance's limiter has refused.
        }
        UpstreamCall call = ticket != null && ticket.needsFollowing()
                ? gatekeeper.quietlyGet(() -> UpstreamCall.leaving(exchange))
                : null;
        if (call == null) {
            return chain.filter(exchange);
        }
        Mono<Boolean> mayGo = gatekeeper.quietlyGet(() -> call.admitToInstance(exchange));
        if (mayGo == null) {
            return attempt(exchange, chain, call);
        }
        // A refusal ends the chain with no error and no status, so that neither Retry nor CircuitBreaker takes it for
        // the upstream's failure. The admission filter then writes it.
        return mayGo.flatMap(go -> go ? attempt(exchange, chain, call) : Mono.empty());
    }

    private Mono<Void> attempt(ServerWebExchange exchange, GatewayFilterChain chain, UpstreamCall call) {
        UpstreamAttempt attempt = gatekeeper.quietlyGet(() -> new UpstreamAttempt(call, ticker, clock));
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
}
