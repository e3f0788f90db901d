package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.admission.RequestScheduler;
import io.github.headgate.internal.identity.IpAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * The connection that a request came on, as its server knows it.
 *
 * <p>Spring's own addresses follow forwarded headers under {@code server.forward-headers-strategy} and on Kubernetes, which
 * would let a client pick them. So a subclass asks Reactor Netty or the servlet container, and this class asks Spring
 * only on other servers.
 */
public class ClientConnection implements RequestScheduler {

    private static final boolean NETTY = isPresent("reactor.netty.http.server.HttpServerRequest");
    private static final boolean SERVLET_API = isPresent("jakarta.servlet.ServletRequest");

    private final ServerHttpRequest request;
    private final boolean hasBody;

    ClientConnection(ServerHttpRequest request, boolean hasBody) {
        this.request = request;
        this.hasBody = hasBody;
    }

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, ClientConnection.class.getClassLoader());
    }

    static ClientConnection of(ServerWebExchange exchange) {
        ServerHttpRequest request = exchange.getRequest();
        Object own = nativeRequestOf(request);
        ClientConnection known = NETTY ? NettyConnection.of(request, own) : null;
        known = known == null && SERVLET_API ? ServletConnection.of(request, own) : known;
        return known != null ? known : new ClientConnection(request, statesBody(request.getHeaders()::getFirst));
    }

    private static @Nullable Object nativeRequestOf(ServerHttpRequest request) {
        try {
            return ServerHttpRequestDecorator.getNativeRequest(request);
        } catch (IllegalArgumentException | IllegalStateException none) {
            return null; // Spring has no other way to say that no server stands behind a request, as in a test.
        }
    }

    static boolean statesBody(Function<String, @Nullable String> header) {
        String length = header.apply(HttpHeaders.CONTENT_LENGTH);
        return length == null ? header.apply(HttpHeaders.TRANSFER_ENCODING) != null : !length.equals("0");
    }

    /** A peer with no IP address, as on a Unix socket, is on this host and counts as the loopback address. */
    public InetAddress peer() {
        return ipOf(request.getRemoteAddress());
    }

    /** The client that the peer named in a PROXY protocol header; null if it sent none. */
    @Nullable
    InetAddress proxiedSource() {
        return null;
    }

    public int localPort() {
        return portOf(request.getLocalAddress());
    }

    /** All lines of a header as they were received, before Spring or a filter removed any. */
    public List<String> headerLines(String name) {
        return request.getHeaders().getValuesAsList(name);
    }

    @Nullable
    String firstLine(String name) {
        List<String> lines = headerLines(name);
        return lines.isEmpty() ? null : lines.get(0);
    }

    public final boolean hasBody() {
        return hasBody;
    }

    /** Whether a thread serves the request, and blocks while its body arrives. */
    public boolean hasThread() {
        return false;
    }

    /** How long the request waited for that thread. */
    public long queuedNanos() {
        return 0;
    }

    /** Only for a server that does not cancel the request by itself. False if that cannot be told. */
    public boolean hasClientLeft() {
        return false;
    }

    /** False, and the task never runs, unless the request has become a WebSocket. */
    public boolean whenWebSocketCloses(Runnable task) {
        return false;
    }

    /** For a request that is answered with no upstream. */
    public void keepReading() {}

    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
        return Mono.delay(Duration.ofNanos(delayNanos))
                .doOnNext(due -> task.run())
                .toFuture();
    }

    static int portOf(@Nullable SocketAddress address) {
        return address instanceof InetSocketAddress socket ? socket.getPort() : -1;
    }

    static InetAddress ipOf(@Nullable SocketAddress address) {
        InetAddress ip = null;
        if (address instanceof InetSocketAddress socket) {
            ip = socket.isUnresolved() ? IpAddresses.parse(socket.getHostString()) : socket.getAddress();
        }
        return ip != null ? ip : InetAddress.getLoopbackAddress();
    }
}
