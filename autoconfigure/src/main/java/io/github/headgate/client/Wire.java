package io.github.headgate.client;

import io.netty.channel.EventLoop;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * A request as it came off the socket. Spring's own view of the addresses follows forwarded headers under
 * {@code server.forward-headers-strategy} and on Kubernetes, which would let a client pick them.
 */
public final class Wire {

    private Wire() {}

    public static HttpServerRequest of(ServerWebExchange exchange) {
        return ServerHttpRequestDecorator.getNativeRequest(exchange.getRequest());
    }

    /** A peer on a Unix socket is on this host, and counts as the loopback address. */
    public static InetAddress peer(ServerWebExchange exchange) {
        return of(exchange).connectionRemoteAddress() instanceof InetSocketAddress socket
                ? socket.getAddress()
                : InetAddress.getLoopbackAddress();
    }

    public static int localPort(ServerWebExchange exchange) {
        return of(exchange).connectionHostAddress() instanceof InetSocketAddress socket ? socket.getPort() : -1;
    }

    /** The loop that serves the request's connection. */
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
