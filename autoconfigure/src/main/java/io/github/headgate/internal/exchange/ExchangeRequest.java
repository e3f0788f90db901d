package io.github.headgate.internal.exchange;

import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.internal.pipeline.RequestScheduler;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.internal.identity.HttpRequestView;
import io.netty.channel.EventLoop;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;
import reactor.util.context.ContextView;

/**
 * A live request, read from its exchange only as far as the pipeline asks.
 *
 * <p>Addresses come from Reactor Netty. Spring's own follow forwarded headers under
 * {@code server.forward-headers-strategy} and on Kubernetes, which would let a client pick them.
 */
public final class ExchangeRequest extends HttpRequestView {

    /** For a request that is only read, and is not being admitted. */
    public static final Placement UNROUTED = new Placement(null, "", List.of(), "", List.of());

    private final ServerWebExchange exchange;
    private final ClientLookup lookup;
    private final ContextView context;
    private final @Nullable RouteBinding route;
    private @Nullable InetAddress clientAddress;

    /** The {@code context} is the subscriber's, in which Spring Security keeps the principal. */
    public ExchangeRequest(
            ServerWebExchange exchange,
            @Nullable RouteBinding route,
            Placement placement,
            ClientLookup lookup,
            ContextView context) {
        super(lookup.rules, placement);
        this.exchange = exchange;
        this.lookup = lookup;
        this.context = context;
        this.route = route;
    }

    /** The request as it came off the socket. */
    public static HttpServerRequest nativeRequest(ServerWebExchange exchange) {
        return ServerHttpRequestDecorator.getNativeRequest(exchange.getRequest());
    }

    /** A peer on a Unix socket is on this host, and counts as the loopback address. */
    public static InetAddress peer(ServerWebExchange exchange) {
        return nativeRequest(exchange).connectionRemoteAddress() instanceof InetSocketAddress socket
                ? socket.getAddress()
                : InetAddress.getLoopbackAddress();
    }

    public static int localPort(ServerWebExchange exchange) {
        return nativeRequest(exchange).connectionHostAddress() instanceof InetSocketAddress socket
                ? socket.getPort()
                : -1;
    }

    /** The loop that serves the request's connection. */
    public static EventLoop eventLoop(ServerWebExchange exchange) {
        return ((Connection) nativeRequest(exchange)).channel().eventLoop();
    }

    @Override
    public CompletableFuture<?> identify() {
        return lookup.identify(exchange, this)
                .doOnNext(this::identifyAs)
                .contextWrite(context)
                .toFuture();
    }

    @Override
    public CompletableFuture<?> resolve(Set<Selector> resolvers) {
        return lookup.resolveKeys(resolvers, exchange, this)
                .contextWrite(context)
                .toFuture();
    }

    @Override
    public long responseTimeoutNanos() {
        return route == null ? 0 : route.responseTimeoutNanos();
    }

    @Override
    public boolean isLoadBalanced() {
        return route != null && route.loadBalanced;
    }

    @Override
    public RequestScheduler scheduler() {
        return (task, nanos) -> eventLoop(exchange).schedule(task, nanos, TimeUnit.NANOSECONDS);
    }

    public boolean hasUntrustedProxy() {
        return hasUntrustedProxy(
                name -> nativeRequest(exchange).requestHeaders().contains(name));
    }

    @Override
    public InetAddress clientAddress() {
        if (clientAddress == null) {
            clientAddress = clientBehind(
                    peer(exchange),
                    name -> nativeRequest(exchange).requestHeaders().getAll(name));
        }
        return clientAddress;
    }

    @Override
    public String method() {
        return exchange.getRequest().getMethod().name();
    }

    /** The very path that the gateway's own predicates saw, if any looked. */
    @Override
    public PathContainer path() {
        PathContainer matched = exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_PREDICATE_PATH_CONTAINER_ATTR);
        return matched != null ? matched : exchange.getRequest().getPath();
    }

    @Override
    public @Nullable String header(String name) {
        return exchange.getRequest().getHeaders().getFirst(name);
    }

    @Override
    public @Nullable String query(String name) {
        try {
            return exchange.getRequest().getQueryParams().getFirst(name);
        } catch (IllegalArgumentException undecodable) {
            return null; // Headgate fails open, so throwing would let a broken query escape the limit.
        }
    }

    @Override
    public @Nullable String pathVariable(String name) {
        return ServerWebExchangeUtils.getUriTemplateVariables(exchange).get(name);
    }
}
