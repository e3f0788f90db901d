package io.github.headgate.internal.exchange;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/** A connection of Reactor Netty. */
final class NettyConnection extends ClientConnection {

    private final HttpServerRequest request;

    /** Taken at the start, since Reactor Netty puts a stub with no event loop in the place of one that has closed. */
    private final @Nullable Channel channel;

    private NettyConnection(ServerHttpRequest springs, HttpServerRequest request) {
        // Netty gives an HTTP/2 request with a body of unknown length a Transfer-Encoding too.
        super(springs, statesBody(request.requestHeaders()::get));
        this.request = request;
        this.channel =
                request instanceof Connection connection && connection.channel().isRegistered()
                        ? connection.channel()
                        : null;
    }

    /** Null for another server's request. */
    static @Nullable ClientConnection of(ServerHttpRequest springs, @Nullable Object own) {
        return own instanceof HttpServerRequest request ? new NettyConnection(springs, request) : null;
    }

    @Override
    public InetAddress peer() {
        return ipOf(request.connectionRemoteAddress());
    }

    @Override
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

    @Override
    public int localPort() {
        return portOf(request.connectionHostAddress());
    }

    @Override
    public List<String> headerLines(String name) {
        return request.requestHeaders().getAll(name);
    }

    @Override
    @Nullable
    String firstLine(String name) {
        return request.requestHeaders().get(name);
    }

    @Override
    public boolean whenWebSocketCloses(Runnable task) {
        if (channel == null || !request.isWebsocket()) {
            return false;
        }
        channel.closeFuture().addListener(closed -> task.run());
        return true;
    }

    /**
     * The Reactor Netty of Spring Boot 3.5 stops reading a connection if a request that had to wait for the one before
     * is answered in the turn that starts it.
     */
    @Override
    public void keepReading() {
        if (channel != null && channel.isActive()) {
            channel.eventLoop().execute(channel::read);
        }
    }

    /** On the connection's own event loop. */
    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
        if (channel == null) {
            return super.schedule(task, delayNanos);
        }
        EventLoop loop = channel.eventLoop();
        return delayNanos == 0 ? loop.submit(task) : loop.schedule(task, delayNanos, TimeUnit.NANOSECONDS);
    }
}
