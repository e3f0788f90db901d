package io.github.headgate.internal.routing;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.internal.exchange.ClientConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.springframework.web.server.ServerWebExchange;

/** Finds the listeners that a request came in through. */
public final class ListenerMatcher {

    private final List<HeadgateProperties.Listener> anyHost = new ArrayList<>();
    private final Map<String, List<HeadgateProperties.Listener>> byHost = new HashMap<>();

    private final List<String> names;

    public ListenerMatcher(List<HeadgateProperties.Listener> listeners) {
        names = listeners.stream().map(HeadgateProperties.Listener::name).toList();
        for (HeadgateProperties.Listener listener : listeners) {
            if (listener.hosts().isEmpty()) {
                anyHost.add(listener);
            }
            listener.hosts()
                    .forEach(host -> byHost.computeIfAbsent(host, none -> new ArrayList<>())
                            .add(listener));
        }
    }

    public List<String> names() {
        return names;
    }

    public List<String> of(ServerWebExchange exchange) {

        return at(
                new ClientConnection(exchange).localPort(),
                Objects.requireNonNullElse(exchange.getRequest().getURI().getHost(), ""));
    }

    /** Those that name the host come first. */
    public List<String> at(int port, String host) {
        String name = (host.endsWith(".") ? host.substring(0, host.length() - 1) : host).toLowerCase(Locale.ROOT);
        List<String> found = new ArrayList<>();
        for (List<HeadgateProperties.Listener> candidates : List.of(byHost.getOrDefault(name, List.of()), anyHost)) {
            for (HeadgateProperties.Listener listener : candidates) {
                if (listener.port() == null || listener.port() == port) {
                    found.add(listener.name());
                }
            }
        }
        return found;
    }
}
