package io.github.headgate.gateway;

import io.github.headgate.client.Clients;
import io.github.headgate.core.policy.Ticker;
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
    private final Suspects suspects;

    public EdgeFilter(Gatekeeper gatekeeper, Exemptions exemptions, Ticker ticker) {
        this.gatekeeper = gatekeeper;
        this.exemptions = exemptions;
        this.suspects = new Suspects(ticker);
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (!gatekeeper.generation().guardsEdge()) {
            return chain.filter(exchange);
        }
        if (!Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> isSuspect(exchange)))) {
            return watch(exchange, chain);
        }
        return gatekeeper
                .screen(exchange)
                .doOnNext(ruling -> suspects.note(ruling.request().address()))
                .map(ruling -> gatekeeper.refuse(exchange, ruling))
                .defaultIfEmpty(Mono.defer(() -> watch(exchange, chain)))
                .flatMap(Function.identity());
    }

    private boolean isSuspect(ServerWebExchange exchange) {
        return suspects.areAny() && suspects.include(addressOf(exchange)) && !exemptions.cover(exchange);
    }

    private String addressOf(ServerWebExchange exchange) {
        Clients clients = gatekeeper.generation().clients();
        return clients.keyOf(clients.factsOf(exchange));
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
        if (Visit.of(exchange) != null || !Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> noteIfStopped(exchange)))) {
            return answer.get();
        }
        return gatekeeper
                .refusalOfUnrouted(exchange)
                .map(ruling -> {
                    HEADERS_OF_THE_OLD_ANSWER.forEach(
                            name -> exchange.getResponse().getHeaders().put(name, List.of()));
                    return Flux.from(unsent)
                            .take(1)
                            .doOnNext(DataBufferUtils::release)
                            .onErrorComplete()
                            .then(gatekeeper.refuse(exchange, ruling));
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
        suspects.note(addressOf(exchange));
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
            return Visit.of(exchange) != null
                    ? super.writeWith(body)
                    : Mono.defer(() -> chargeThen(exchange, body, () -> super.writeWith(body)));
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return Mono.defer(() -> chargeThen(exchange, Flux.empty(), () -> super.writeAndFlushWith(body)));
        }

        @Override
        public Mono<Void> setComplete() {
            return Visit.of(exchange) != null
                    ? super.setComplete()
                    : Mono.defer(() -> chargeThen(exchange, Flux.empty(), super::setComplete));
        }
    }
}
