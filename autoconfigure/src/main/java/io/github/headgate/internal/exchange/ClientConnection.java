package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.internal.identity.IpAddresses;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http2.Http2StreamChannel;
import jakarta.servlet.http.HttpServletRequest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/**
 * The connection that a request came on, as its server knows it.
 *
 * <p>Spring's own addresses follow forwarded headers under {@code server.forward-headers-strategy} and on Kubernetes, which
 * would let a client pick them. So Reactor Netty or the servlet container is asked, and Spring only on other servers.
 */
public final class ClientConnection implements RequestScheduler {

    private static final boolean SERVLET_API =
            ClassUtils.isPresent("jakarta.servlet.ServletRequest", ClientConnection.class.getClassLoader());

    private final ServerHttpRequest request;
    private final @Nullable Object nativeRequest;

    /** Taken at the start, since Reactor Netty puts a stub with no event loop in the place of one that has closed. */
    private final @Nullable Channel channel;

    private final boolean hasBody;

    ClientConnection(ServerWebExchange exchange) {
        this.request = exchange.getRequest();
        this.nativeRequest = nativeRequestOf(request);
        this.channel = nativeRequest instanceof Connection connection
                        && connection.channel().isRegistered()
                ? connection.channel()
                : null;
        // Netty gives an HTTP/2 request with a body of unknown length a Transfer-Encoding too.
        String length = firstLine(HttpHeaders.CONTENT_LENGTH);
        this.hasBody = length == null ? firstLine(HttpHeaders.TRANSFER_ENCODING) != null : !length.equals("0");
    }

    private static @Nullable Object nativeRequestOf(ServerHttpRequest request) {
        try {
            return ServerHttpRequestDecorator.getNativeRequest(request);
        } catch (IllegalArgumentException | IllegalStateException none) {
            return null; // Spring has no other way to say that no server stands behind a request, as in a test.
        }
    }

    /** A peer with no IP address, as on a Unix socket, is on this host and counts as the loopback address. */
    public InetAddress peer() {
        if (nativeRequest instanceof HttpServerRequest netty) {
            return ipOf(netty.connectionRemoteAddress());
        }
        InetAddress servletPeer = SERVLET_API ? Servlets.peerOf(nativeRequest) : null;
        return servletPeer != null ? servletPeer : ipOf(request.getRemoteAddress());
    }

    /** The client that the peer named in a PROXY protocol header; null if it sent none. */
    @Nullable
    InetAddress proxiedSource() {
        if (channel == null) {
            return null;
        }
        // An HTTP/2 stream is a child of its connection's channel.
        Channel whole = channel instanceof Http2StreamChannel stream ? stream.parent() : channel;
        InetSocketAddress source = ProxiedSource.of(whole);
        return source == null ? null : ipOf(source);
    }

    public int localPort() {
        SocketAddress local = nativeRequest instanceof HttpServerRequest netty
                ? netty.connectionHostAddress()
                : request.getLocalAddress();
        return local instanceof InetSocketAddress socket ? socket.getPort() : -1;
    }

    /** All lines of a header as they were received, before Spring or a filter removed any. */
    public List<String> headerLines(String name) {
        if (nativeRequest instanceof HttpServerRequest netty) {
            return netty.requestHeaders().getAll(name);
        }
        List<String> lines = SERVLET_API ? Servlets.headerLinesOf(nativeRequest, name) : null;
        return lines != null ? lines : request.getHeaders().getValuesAsList(name);
    }

    @Nullable
    String firstLine(String name) {
        if (nativeRequest instanceof HttpServerRequest netty) {
            return netty.requestHeaders().get(name);
        }
        List<String> lines = headerLines(name);
        return lines.isEmpty() ? null : lines.get(0);
    }

    public boolean hasBody() {
        return hasBody;
    }

    /** False, and the task never runs, unless the request has become a WebSocket. */
    public boolean whenWebSocketCloses(Runnable task) {
        boolean upgraded = channel != null && nativeRequest instanceof HttpServerRequest netty && netty.isWebsocket();
        if (upgraded) {
            Objects.requireNonNull(channel).closeFuture().addListener(closed -> task.run());
        }
        return upgraded;
    }

    /**
     * For a request that is answered with no upstream. The Reactor Netty of Spring Boot 3.5 stops reading a connection
     * if a request that had to wait for the one before is answered in the turn that starts it.
     */
    public void keepReading() {
        if (channel != null && channel.isActive()) {
            channel.eventLoop().execute(channel::read);
        }
    }

    /** On the connection's own event loop, where it has one. */
    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
        if (channel != null) {
            EventLoop loop = channel.eventLoop();
            return delayNanos == 0 ? loop.submit(task) : loop.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
        }
        return Mono.delay(Duration.ofNanos(delayNanos))
                .doOnNext(due -> task.run())
                .toFuture();
    }

    private static InetAddress ipOf(@Nullable SocketAddress address) {
        InetAddress ip = null;
        if (address instanceof InetSocketAddress socket) {
            ip = socket.isUnresolved() ? IpAddresses.parse(socket.getHostString()) : socket.getAddress();
        }
        return ip != null ? ip : InetAddress.getLoopbackAddress();
    }

    /** Apart, so that the servlet API stays optional. Each method gives null for any other request. */
    private static final class Servlets {

        static @Nullable InetAddress peerOf(@Nullable Object request) {
            return request instanceof HttpServletRequest servlet ? IpAddresses.parse(servlet.getRemoteAddr()) : null;
        }

        static @Nullable List<String> headerLinesOf(@Nullable Object request, String name) {
            return request instanceof HttpServletRequest servlet ? Collections.list(servlet.getHeaders(name)) : null;
        }
    }
}
