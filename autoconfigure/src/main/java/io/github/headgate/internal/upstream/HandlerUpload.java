package io.github.headgate.internal.upstream;

import io.github.headgate.internal.exchange.ExchangeState;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The exchange of a service's handler, which is not billed if it cannot read the request's body. */
final class HandlerUpload extends ServerWebExchangeDecorator {

    private final ExchangeState state;
    private final ServerHttpRequest request;

    HandlerUpload(ServerWebExchange exchange, ExchangeState state) {
        super(exchange);
        this.state = state;
        this.request = new ServerHttpRequestDecorator(exchange.getRequest()) {
            @Override
            public Flux<DataBuffer> getBody() {
                return watched(super.getBody());
            }
        };
    }

    @Override
    public ServerHttpRequest getRequest() {
        return request;
    }

    @Override
    public Mono<MultiValueMap<String, String>> getFormData() {
        return watched(super.getFormData().flux()).singleOrEmpty();
    }

    @Override
    public Mono<MultiValueMap<String, Part>> getMultipartData() {
        return watched(super.getMultipartData().flux()).singleOrEmpty();
    }

    /** A server may cancel the handler before the body's failure reaches it, so the wait for the body is noted too. */
    private <T> Flux<T> watched(Flux<T> body) {
        return body.doOnSubscribe(reader -> state.awaitBody(true))
                .doOnError(failure -> state.onBrokenBody())
                .doOnTerminate(() -> state.awaitBody(false))
                .doOnCancel(() -> state.awaitBody(false));
    }
}
