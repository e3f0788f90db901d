package io.github.headgate.client;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.server.PathContainer;
import org.springframework.web.server.ServerWebExchange;

/** The facts of a real request, each worked out only when asked for. */
final class ExchangeFacts implements Facts {

    private final ServerWebExchange exchange;
    private final ProxyChain proxies;
    private @Nullable InetAddress clientAddress;

    ExchangeFacts(ServerWebExchange exchange, ProxyChain proxies) {
        this.exchange = exchange;
        this.proxies = proxies;
    }

    @Override
    public InetAddress clientAddress() {
        if (clientAddress == null) {
            clientAddress = proxies.clientOf(
                    Wire.peer(exchange),
                    name -> Wire.of(exchange).requestHeaders().getAll(name));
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
            return null; // As a fault, a broken query would be a free pass.
        }
    }

    @Override
    public @Nullable String pathVariable(String name) {
        return ServerWebExchangeUtils.getUriTemplateVariables(exchange).get(name);
    }
}
