package io.github.headgate.internal.gateway;

import io.github.headgate.internal.exchange.ExchangeState;
import java.util.function.Consumer;
import org.springframework.cloud.gateway.config.HttpClientCustomizer;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * Finds out whether an upstream accepts a WebSocket, so that no other is billed. The gateway answers 101 before it
 * connects, so only its HTTP client can tell. With a client that takes no customizers, each is billed when it closes.
 */
public final class WebSocketConnects implements HttpClientCustomizer {

    private record Watcher(ExchangeState state, Consumer<Runnable> quietly) {

        <T> Mono<T> watch(Mono<T> connect) {
            // A try that has no answer is not billed.
            return connect.doOnNext(open -> quietly.accept(state::onWebSocketAccepted))
                    .doOnError(failure -> state.onTry());
        }
    }

    /** Has the routing report its connect to the state. {@code quietly} keeps any fault in that from the WebSocket. */
    public static Mono<Void> reportTo(ExchangeState state, Consumer<Runnable> quietly, Mono<Void> routing) {
        state.settleAtConnect();
        return routing.contextWrite(context -> context.put(Watcher.class, new Watcher(state, quietly)));
    }

    @Override
    public HttpClient customize(HttpClient client) {
        return client.mapConnect(connect -> Mono.deferContextual(context -> {
            Watcher watcher = context.getOrDefault(Watcher.class, null);
            return watcher == null ? connect : watcher.watch(connect);
        }));
    }
}
