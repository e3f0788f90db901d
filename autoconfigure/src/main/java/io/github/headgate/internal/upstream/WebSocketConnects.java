package io.github.headgate.internal.upstream;

import io.github.headgate.internal.exchange.ExchangeState;
import org.springframework.cloud.gateway.config.HttpClientCustomizer;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * Finds out whether an upstream accepts a WebSocket, so that no other is billed. The gateway answers 101 before it
 * connects, so only its HTTP client can tell. With a client that takes no customizers, each is billed when it closes.
 */
public final class WebSocketConnects implements HttpClientCustomizer {

    public static Mono<Void> reportTo(ExchangeState state, Mono<Void> routing) {
        state.onWebSocket();
        return routing.contextWrite(context -> context.put(WebSocketConnects.class, state));
    }

    @Override
    public HttpClient customize(HttpClient client) {
        return client.mapConnect(connect -> Mono.deferContextual(context -> {
            ExchangeState state = context.getOrDefault(WebSocketConnects.class, null);
            return state == null
                    ? connect
                    : connect.doOnNext(open -> state.onWebSocketAccepted()).doOnError(failure -> state.onTry());
        }));
    }
}
