package io.github.headgate.internal.webflux;

import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.body.IncomingBody;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.github.headgate.internal.filter.EarlyAnswers;
import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Stands before all other web filters. It refuses banned addresses, lets {@link EarlyAnswers} watch those filters, and
 * ends every request's ticket, however the request ends.
 */
public final class EdgeFilter implements WebFilter, Ordered {

    /** An error is answered at once. This is for a handler that never does. */
    private static final long LONGEST_WAIT_FOR_ANSWER = TimeUnit.SECONDS.toNanos(1);

    /** By name, since a service has no gateway. */
    private static final String UPSTREAM_RESPONSE =
            "org.springframework.cloud.gateway.support.ServerWebExchangeUtils.gatewayClientResponse";

    private final Gatekeeper gatekeeper;
    private final boolean inService;
    private final EarlyAnswers earlyAnswers;

    public EdgeFilter(Gatekeeper gatekeeper, Exemptions exemptions) {
        this.gatekeeper = gatekeeper;
        this.inService = gatekeeper.generations.current().settings().server().isService();
        this.earlyAnswers = new EarlyAnswers(gatekeeper, exemptions);
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ExchangeState state = ExchangeState.of(exchange);
        boolean limitsUnrouted = gatekeeper.generations.current().limitsUnrouted();
        Mono<Ticket> refusal = earlyAnswers.refusalAtTheEdge(exchange);
        Mono<Void> handled = refusal == null
                ? passOn(exchange, state, chain, limitsUnrouted)
                : refusal.map(ticket -> gatekeeper.refuse(exchange, ticket))
                        .defaultIfEmpty(Mono.defer(() -> passOn(exchange, state, chain, limitsUnrouted)))
                        .flatMap(Function.identity());
        return new MonoOnTermination(handled, new Ending(exchange, state, limitsUnrouted));
    }

    private Mono<Void> passOn(
            ServerWebExchange exchange, ExchangeState state, WebFilterChain chain, boolean limitsUnrouted) {
        if (!limitsUnrouted && !inService) {
            return chain.filter(exchange);
        }
        // An unrouted request is admitted where its exchange can no longer be replaced.
        ServerWebExchange onward =
                state.connection.hasBody() && !inService ? IncomingBody.replaying(exchange) : exchange;
        return chain.filter(onward.mutate()
                .response(new WatchedResponse(onward, state, earlyAnswers))
                .build());
    }

    private final class Ending implements MonoOnTermination.Listener {

        private final ServerWebExchange exchange;
        private final ExchangeState state;
        private final boolean limitsUnrouted;

        Ending(ServerWebExchange exchange, ExchangeState state, boolean limitsUnrouted) {
            this.exchange = exchange;
            this.state = state;
            this.limitsUnrouted = limitsUnrouted;
        }

        @Override
        public @Nullable Mono<Void> instead(@Nullable Throwable failure) {
            return !limitsUnrouted || !WatchedResponse.isEarly(exchange, state)
                    ? null
                    : earlyAnswers.chargeThen(
                            exchange, Flux.empty(), () -> failure == null ? Mono.empty() : Mono.error(failure));
        }

        @Override
        public void completed() {
            gatekeeper.quietly(this::endOnceAnswered);
            if (!exchange.getAttributes().containsKey(UPSTREAM_RESPONSE)) {
                gatekeeper.quietly(state.connection::keepReading);
            }
        }

        @Override
        public void failed(Throwable failure) {
            completed();
        }

        /** This runs before the cancel travels on, so the outcome filter can tell that it was the client's. */
        @Override
        public void cancelled() {
            end();
        }

        private void end() {
            gatekeeper.quietly(state::end);
        }

        /** A WebSocket outlasts the chain, and so does the answer to an error, whose status may decide a charge. */
        private void endOnceAnswered() {
            Ticket ticket = state.ticket();
            if (ticket == null || !ticket.isAdmitted() || !ticket.duties().end()) {
                state.end();
            } else if (state.connection.whenWebSocketCloses(this::end)) {
                ticket.releasePermits();
            } else if (state.awaitsCommit()) {
                ticket.releasePermits();
                endAtCommit();
            } else {
                state.end();
            }
        }

        private void endAtCommit() {
            Future<?> timer;
            try {
                timer = state.connection.schedule(this::end, LONGEST_WAIT_FOR_ANSWER);
            } catch (RejectedExecutionException shuttingDown) {
                state.end();
                return;
            }
            exchange.getResponse()
                    .beforeCommit(() -> Mono.fromRunnable(() -> {
                        timer.cancel(false);
                        end();
                    }));
        }
    }
}
