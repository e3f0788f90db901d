package io.github.headgate.gateway;

import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.body.KeptBody;
import io.github.headgate.internal.edge.RecentAuthFailures;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.generation.RunningConfiguration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.reactivestreams.Publisher;
import org.springframework.core.Ordered;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Charges what another web filter, usually Spring Security, answers before the gateway sees it, and keeps an address
 * that has spent its budget that way from having more passwords checked.
 *
 * <p>Such an answer may be written at once, left for the server to complete, or raised as an error, so all three are
 * watched. Over the limit it becomes a refusal: otherwise a 401 would still tell a wrong password from a right one.
 */
public final class EdgeFilter implements WebFilter, Ordered {

    private static final List<String> HEADERS_OF_THE_OLD_ANSWER = List.of(
            HttpHeaders.WWW_AUTHENTICATE,
            HttpHeaders.LOCATION,
            HttpHeaders.CONTENT_TYPE,
            HttpHeaders.CONTENT_LENGTH,
            HttpHeaders.CONTENT_ENCODING);

    private final Gatekeeper gatekeeper;
    private final Exemptions exemptions;
    private final RecentAuthFailures recentFailures;

    /** Spares a gateway in which no filter ever answers the look at {@link #recentFailures}. */
    private volatile boolean anyFailure;

    public EdgeFilter(Gatekeeper gatekeeper, Exemptions exemptions, Ticker ticker) {
        this.gatekeeper = gatekeeper;
        this.exemptions = exemptions;
        this.recentFailures = new RecentAuthFailures(ticker);
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        RunningConfiguration generation = gatekeeper.generation();
        ClientOverrides clients = generation.pipeline().overrides().clients;
        if (clients != null && Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> isBanned(clients, exchange)))) {
            return gatekeeper
                    .refusalOfUnrouted(exchange, RequestView.Purpose.ANSWERED)
                    .map(ticket -> gatekeeper.refuse(exchange, ticket))
                    .defaultIfEmpty(Mono.defer(() -> passOn(exchange, chain)))
                    .flatMap(Function.identity());
        }
        return passOn(exchange, chain);
    }

    /** Before any other filter, so that a banned address cannot even try passwords. */
    private boolean isBanned(ClientOverrides clients, ServerWebExchange exchange) {
        return clients.banOf(gatekeeper.generation().lookup().read(exchange).clientAddress(), null) != null
                && !exemptions.cover(exchange);
    }

    private Mono<Void> passOn(ServerWebExchange exchange, WebFilterChain chain) {
        RunningConfiguration generation = gatekeeper.generation();
        boolean followsUnrouted = generation.hasStages() && generation.limitsUnrouted();
        if (followsUnrouted) {
            exchange.getAttributes().put(ExchangeRequest.FOLLOWED, true);
        }
        Mono<Void> handled = guard(followsUnrouted ? KeptBody.replaying(exchange) : exchange, chain);
        return followsUnrouted || gatekeeper.admitsInsideResponse()
                ? handled.doFinally(signal -> closeTickets(exchange))
                : handled;
    }

    private void closeTickets(ServerWebExchange exchange) {
        for (Ticket ticket = Gatekeeper.ticketOf(exchange); ticket != null; ticket = ticket.predecessor()) {
            gatekeeper.close(exchange, ticket);
        }
    }

    private Mono<Void> guard(ServerWebExchange exchange, WebFilterChain chain) {
        if (!gatekeeper.generation().limitsUnrouted()) {
            return chain.filter(exchange);
        }
        if (!anyFailure || !Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> failedLately(exchange)))) {
            return watch(exchange, chain);
        }
        return gatekeeper
                .refusalIfOverLimit(exchange)
                .doOnNext(ticket -> recentFailures.note(ticket.request().address()))
                .map(ticket -> gatekeeper.refuse(exchange, ticket))
                .defaultIfEmpty(Mono.defer(() -> watch(exchange, chain)))
                .flatMap(Function.identity());
    }

    private boolean failedLately(ServerWebExchange exchange) {
        return recentFailures.areAny() && recentFailures.include(addressOf(exchange)) && !exemptions.cover(exchange);
    }

    private String addressOf(ServerWebExchange exchange) {
        return gatekeeper.generation().lookup().read(exchange).address();
    }

    private Mono<Void> watch(ServerWebExchange exchange, WebFilterChain chain) {
        return chain.filter(exchange.mutate()
                        .response(new WatchedResponse(exchange))
                        .build())
                .onErrorResume(failure -> chargeThen(exchange, Flux.empty(), () -> Mono.error(failure)))
                .then(Mono.defer(() -> chargeThen(exchange, Flux.empty(), Mono::empty)));
    }

    /** Goes on with {@code answer} unless the request is undecided and over its limit; then {@code unsent} is released. */
    private Mono<Void> chargeThen(
            ServerWebExchange exchange, Publisher<? extends DataBuffer> unsent, Supplier<Mono<Void>> answer) {
        if (Gatekeeper.isClaimed(exchange)
                || !Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> noteIfStopped(exchange)))) {
            return answer.get();
        }
        return gatekeeper
                .refusalOfUnrouted(exchange, RequestView.Purpose.ANSWERED)
                .map(ticket -> {
                    HEADERS_OF_THE_OLD_ANSWER.forEach(
                            name -> exchange.getResponse().getHeaders().put(name, List.of()));
                    return Flux.from(unsent)
                            .take(1)
                            .doOnNext(DataBufferUtils::release)
                            .onErrorComplete()
                            .then(gatekeeper.refuse(exchange, ticket));
                })
                .defaultIfEmpty(Mono.defer(answer))
                .flatMap(Function.identity());
    }

    /** Whether an undecided request was stopped by a filter, rather than exempt or taken by one of the actuator's mappings. */
    private boolean noteIfStopped(ServerWebExchange exchange) {
        boolean handledEarly = exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE) != null;
        if (handledEarly || exchange.getResponse().isCommitted() || exemptions.cover(exchange)) {
            return false;
        }
        recentFailures.note(addressOf(exchange));
        anyFailure = true;
        return true;
    }

    private final class WatchedResponse extends ServerHttpResponseDecorator {

        private final ServerWebExchange exchange;

        WatchedResponse(ServerWebExchange exchange) {
            super(exchange.getResponse());
            this.exchange = exchange;
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            return Gatekeeper.isClaimed(exchange)
                    ? super.writeWith(body)
                    : Mono.defer(() -> chargeThen(exchange, body, () -> super.writeWith(body)));
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return Mono.defer(() -> chargeThen(exchange, Flux.empty(), () -> super.writeAndFlushWith(body)));
        }

        @Override
        public Mono<Void> setComplete() {
            return Gatekeeper.isClaimed(exchange)
                    ? super.setComplete()
                    : Mono.defer(() -> chargeThen(exchange, Flux.empty(), super::setComplete));
        }
    }
}
