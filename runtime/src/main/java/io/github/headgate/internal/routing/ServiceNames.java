package io.github.headgate.internal.routing;

import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Names the upstream that a route leads to. */
public final class ServiceNames {

    private final Map<String, String> byLowerCaseName = new HashMap<>();
    private final Map<String, String> byOrigin = new HashMap<>();

    public ServiceNames(Map<String, List<URI>> serviceUris) {
        serviceUris.forEach((name, uris) -> {
            byLowerCaseName.put(name.toLowerCase(Locale.ROOT), name);
            uris.forEach(uri -> byOrigin.put(origin(uri), name));
        });
    }

    /** Empty for a route that stays inside the gateway. */
    public String of(RouteFacts route) {
        String origin = route.isServedHere() ? route.uri().getSchemeSpecificPart() : origin(route.uri());
        if (origin.isEmpty()) {
            // A placeholder such as no://op leaves the upstream to a filter such as SetRequestUri, so the route names
            // it.
            return "forward".equalsIgnoreCase(route.uri().getScheme()) ? "" : route.id();
        }
        int port = origin.lastIndexOf(':');
        String host = port > origin.lastIndexOf(']') ? origin.substring(0, port) : origin;
        return byOrigin.getOrDefault(origin, byLowerCaseName.getOrDefault(host.toLowerCase(Locale.ROOT), origin));
    }

    /** The load balancer's name for an {@code lb} URI, else {@code host:port}. */
    private static String origin(URI uri) {
        String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
        if (scheme.equals("lb")) {
            // In lb:ws://name the rest is a URI of its own.
            return authority(uri.isOpaque() ? URI.create(uri.getRawSchemeSpecificPart()) : uri);
        }
        int defaultPort = switch (scheme) {
            case "http", "ws" -> 80;
            case "https", "wss" -> 443;
            default -> -1;
        };
        if (defaultPort < 0) {
            return "";
        }
        String authority = authority(uri).toLowerCase(Locale.ROOT);
        return authority.lastIndexOf(':') > authority.lastIndexOf(']') ? authority : authority + ":" + defaultPort;
    }

    /** The host and any port, with no user or password. {@link URI#getHost} is null for a name with an underscore. */
    public static String authority(URI uri) {
        String authority = Objects.requireNonNullElse(uri.getRawAuthority(), "");
        return authority.substring(authority.lastIndexOf('@') + 1);
    }
}
