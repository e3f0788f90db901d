package io.github.headgate.client;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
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
}
