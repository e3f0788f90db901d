package io.github.headgate.internal.webflux;

import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.exchange.Handling;
import io.github.headgate.internal.filter.EarlyAnswers;
import java.util.function.Supplier;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A response whose writing is watched: for an answer of another web filter, and for the body that a service's handler writes. */
final class WatchedResponse extends ServerHttpResponseDecorator {

    private final ServerWebExchange exchange;
    private final ExchangeState state;
    private final EarlyAnswers earlyAnswers;

    WatchedResponse(ServerWebExchange exchange, ExchangeState state, EarlyAnswers earlyAnswers) {
        super(exchange.getResponse());
        this.exchange = exchange;
        this.state = state;
        this.earlyAnswers = earlyAnswers;
    }

    /** Whether no policy has seen the request, and none of the actuator's mappings has taken it. */
    static boolean isEarly(ServerWebExchange exchange, ExchangeState state) {
        return !state.isClaimed() && exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE) == null;
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
        Handling handling = state.handling();
        if (handling != null && handling.wantsBody()) {
            return super.writeWith(ending(shown(body, handling), handling));
        }
        return charged(body, () -> super.writeWith(body));
    }

    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
        Handling handling = state.handling();
        if (handling != null && handling.wantsBody()) {
            // The parts may end before the last one is written, so the end is told as a part of its own.
            return super.writeAndFlushWith(Flux.from(body)
                    .map(part -> shown(part, handling))
                    .concatWithValues(ending(Flux.empty(), handling))
                    .doOnError(failure -> handling.onBodyEnd(false)));
        }
        return charged(Flux.empty(), () -> super.writeAndFlushWith(body));
    }

    @Override
    public Mono<Void> setComplete() {
        return charged(Flux.empty(), super::setComplete);
    }

    private Mono<Void> charged(Publisher<? extends DataBuffer> unsent, Supplier<Mono<Void>> answer) {
        return state.isClaimed()
                ? answer.get()
                : Mono.defer(() ->
                        isEarly(exchange, state) ? earlyAnswers.chargeThen(exchange, unsent, answer) : answer.get());
    }

    private static Flux<DataBuffer> shown(Publisher<? extends DataBuffer> body, Handling handling) {
        return Flux.<DataBuffer>from(body)
                .doOnNext(buffer -> handling.onBytes(NettyDataBufferFactory.toByteBuf(buffer)));
    }

    private static Flux<DataBuffer> ending(Flux<DataBuffer> body, Handling handling) {
        return body.doOnComplete(() -> handling.onBodyEnd(true)).doOnError(failure -> handling.onBodyEnd(false));
    }
}
