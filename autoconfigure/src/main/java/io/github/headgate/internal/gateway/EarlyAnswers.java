package io.github.headgate.internal.gateway;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.ExchangeState;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Charges what another web filter, usually Spring Security, answers before the gateway sees it, and keeps an address
 * that has spent its budget that way from having more passwords checked.
 *
 * <p>Such an answer may be written at once, left for the server to complete, or raised as an error, so all three are
 * watched. Over the limit it becomes a refusal: otherwise a 401 would still tell a wrong password from a right one.
 */
final class EarlyAnswers {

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

    EarlyAnswers(Gatekeeper gatekeeper, Exemptions exemptions) {
        this.gatekeeper = gatekeeper;
        this.exemptions = exemptions;
        this.recentFailures = new RecentAuthFailures(gatekeeper.ticker);
    }

    /** Null unless the address has been stopped lately. The ticket comes only if it is over a limit now. */
    @Nullable
    Mono<Ticket> refusalOfGuesser(ServerWebExchange exchange) {
        if (!anyFailure || !Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> failedLately(exchange)))) {
            return null;
        }
        return gatekeeper
                .refusalIfOverLimit(exchange)
                .doOnNext(ticket -> recentFailures.note(ticket.request().address()));
    }

    private boolean failedLately(ServerWebExchange exchange) {
        return recentFailures.areAny()
                && recentFailures.include(gatekeeper.read(exchange).address())
                && !exemptions.cover(exchange);
    }

    ServerWebExchange watch(ServerWebExchange exchange, ExchangeState state) {
        return exchange.mutate().response(new WatchedResponse(exchange, state)).build();
    }

    /** Goes on with {@code answer} unless the request is undecided and over its limit; then {@code unsent} is released. */
    Mono<Void> chargeThen(
            ServerWebExchange exchange, Publisher<? extends DataBuffer> unsent, Supplier<Mono<Void>> answer) {
        if (ExchangeState.of(exchange).isClaimed()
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
                            .doOnNext(buffer -> DataBufferUtils.release(buffer))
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
        recentFailures.note(gatekeeper.read(exchange).address());
        anyFailure = true;
        return true;
    }

    private final class WatchedResponse extends ServerHttpResponseDecorator {

        private final ServerWebExchange exchange;
        private final ExchangeState state;

        WatchedResponse(ServerWebExchange exchange, ExchangeState state) {
            super(exchange.getResponse());
            this.exchange = exchange;
            this.state = state;
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            return state.isClaimed()
                    ? super.writeWith(body)
                    : Mono.defer(() -> chargeThen(exchange, body, () -> super.writeWith(body)));
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return Mono.defer(() -> chargeThen(exchange, Flux.empty(), () -> super.writeAndFlushWith(body)));
        }

        @Override
        public Mono<Void> setComplete() {
            return state.isClaimed()
                    ? super.setComplete()
                    : Mono.defer(() -> chargeThen(exchange, Flux.empty(), super::setComplete));
        }
    }
}
