package io.github.headgate.internal.exchange;

import io.github.headgate.internal.identity.IpAddresses;
import jakarta.servlet.http.HttpServletRequest;
import java.net.InetAddress;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;

/** A connection of a servlet container, under WebFlux or not. */
public class ServletConnection extends ClientConnection {

    private final HttpServletRequest request;

    /** The {@code request} is the container's own, with no filter's wrapper around it. */
    protected ServletConnection(ServerHttpRequest springs, HttpServletRequest request) {
        super(springs, statesBody(request::getHeader) || mayHaveUnstatedBody(request));
        this.request = request;
    }

    /** Null for another server's request. */
    static @Nullable ClientConnection of(ServerHttpRequest springs, @Nullable Object own) {
        return own instanceof HttpServletRequest request ? new ServletConnection(springs, request) : null;
    }

    /** HTTP/2 needs no header for a body of unknown length. */
    private static boolean mayHaveUnstatedBody(HttpServletRequest request) {
        return !request.getProtocol().startsWith("HTTP/1")
                && request.getContentLengthLong() < 0
                && !request.getMethod().equals("GET")
                && !request.getMethod().equals("HEAD");
    }

    @Override
    public InetAddress peer() {
        return Objects.requireNonNullElseGet(
                IpAddresses.parse(request.getRemoteAddr()), InetAddress::getLoopbackAddress);
    }

    @Override
    public int localPort() {
        return request.getLocalPort();
    }

    @Override
    public List<String> headerLines(String name) {
        return Collections.list(request.getHeaders(name));
    }
}
