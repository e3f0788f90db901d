package io.github.headgate.client;

import io.github.headgate.internal.exchange.ClientConnection;
import io.netty.channel.EventLoop;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * A request as it came off the socket, whatever its forwarded headers say.
 *
 * @deprecated Headgate no longer calls it, and it was never meant for applications.
 */
@Deprecated
public final class Wire {

    private Wire() {}

    public static HttpServerRequest of(ServerWebExchange exchange) {
        return ServerHttpRequestDecorator.getNativeRequest(exchange.getRequest());
    }

    public static InetAddress peer(ServerWebExchange exchange) {
        return new ClientConnection(exchange).peer();
    }

    public static int localPort(ServerWebExchange exchange) {
        return new ClientConnection(exchange).localPort();
    }

    public static EventLoop loop(ServerWebExchange exchange) {
        return ((Connection) of(exchange)).channel().eventLoop();
    }

    /** Goes on with a result on the request's own loop. {@code then} runs even if the subscriber has left. */
    public static <T, R> Mono<R> await(CompletionStage<T> stage, ServerWebExchange exchange, Function<T, R> then) {
        CompletableFuture<T> future = stage.toCompletableFuture();
        return future.isDone()
                ? Mono.just(then.apply(future.join()))
                : Mono.fromFuture(future.thenApplyAsync(then, loop(exchange)), true);
    }
}
