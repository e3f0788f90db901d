package io.github.headgate.internal.gateway;

import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.github.headgate.internal.filter.Gatekeeper;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.filter.NettyWriteResponseFilter;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Gives permits back at the upstream's final headers: after {@code Retry} has chosen an attempt, and before the body is
 * written. The commit would be too late, because an event stream commits only at its first event.
 */
public final class ReleaseFilter implements GlobalFilter, Ordered {

    private final Gatekeeper gatekeeper;
    private final boolean runsBeforeAdmission;

    public ReleaseFilter(Gatekeeper gatekeeper) {
        this.gatekeeper = gatekeeper;
        this.runsBeforeAdmission = gatekeeper.generations.current().settings().filterOrder() >= getOrder();
    }

    @Override
    public int getOrder() {
        return NettyWriteResponseFilter.WRITE_RESPONSE_FILTER_ORDER + 1;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        ExchangeState state = ExchangeState.of(exchange);
        Ticket known = state.ticket();
        if (!runsBeforeAdmission && (known == null || !known.duties().permits())) {
            return chain.filter(exchange);
        }
        return new MonoOnTermination(chain.filter(exchange), new MonoOnTermination.Listener() {
            @Override
            public void completed() {
                Ticket ticket = state.ticket();
                if (ticket != null) {
                    gatekeeper.quietly(() -> ticket.reach(Milestone.UPSTREAM_HEADERS));
                }
            }
        });
    }
}
