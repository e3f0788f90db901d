package io.github.headgate.cli.internal.replay;

import io.github.headgate.cli.internal.config.GatewayConfig;
import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.settings.UsageOptions;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Finds where a logged request would have gone in the gateway. */
final class Router {

    /** Why a request meets no policy at all. */
    enum Exemption {
        MALFORMED("whose target is no valid URI, which the server refuses first"),
        OUTSIDE_BASE_PATH("outside the base path"),
        ACTUATOR("under the actuator's path, all of which is taken for its endpoints");

        final String explanation;

        Exemption(String explanation) {
            this.explanation = explanation;
        }
    }

    /** With no routes in the files they must come from code or discovery. One stands in for them, and for a service's handlers, so that consumers' policies apply. */
    static final String ANY_ROUTE = "any";

    private final GatewayConfig config;
    private final Generation running;
    private final String defaultHost;
    private final String basePath;
    private final int port;

    /** Null if the actuator has a port of its own, or no path of its own. */
    private final @Nullable String actuatorPath;

    /** Those of the routes in their order, for each set of listeners. */
    private final Map<List<String>, List<Placement>> placements = new HashMap<>();

    final Map<Exemption, Long> exempt = new EnumMap<>(Exemption.class);
    long unrouted;

    Router(GatewayConfig config, Generation running, String defaultHost) {
        this.config = config;
        this.running = running;
        this.defaultHost = defaultHost;
        this.basePath = config.basePath();
        Environment environment = config.environment();
        // A port that is an unset variable says nothing, and must not stop a replay.
        String main = environment.resolvePlaceholders("${server.port:8080}").strip();
        this.port = main.matches("\\d{1,5}") ? Integer.parseInt(main) : 0;
        String management =
                environment.resolvePlaceholders("${management.server.port:}").strip();
        String path = StringUtils.trimTrailingCharacter(
                environment.resolvePlaceholders("${management.endpoints.web.base-path:/actuator}"), '/');
        this.actuatorPath =
                (management.isEmpty() || management.equals(main)) && !path.isEmpty() ? basePath + path : null;
    }

    /** Null if no policy can touch the request. */
    LoggedRequest.@Nullable Routed route(LogEntry entry) {
        RequestLine line = new RequestLine(entry);
        Exemption exemption = exemptionOf(line);
        if (exemption != null) {
            exempt.merge(exemption, 1L, Long::sum);
            return null;
        }
        String host = entry.host().isEmpty() ? defaultHost : entry.host();
        List<String> listeners = running.listeners().names().isEmpty()
                ? List.of()
                : running.listeners().at(port, host.replaceFirst(":\\d+$", ""));
        if (readsUsage(line)) {
            return new LoggedRequest.Routed(
                    line, running.placeUsageRequest(listeners), RequestView.Purpose.READ_USAGE, Map.of());
        } else if (config.routes().isEmpty()) {
            return served(line, new Placement(ANY_ROUTE, List.of(), "", listeners), Map.of());
        }
        for (int i = 0; i < config.routes().size(); i++) {
            Map<String, String> variables = config.routes().get(i).match(line.method(), host, line::path);
            if (variables != null) {
                return served(
                        line,
                        running.placeOtherReadings(
                                placements
                                        .computeIfAbsent(listeners, this::placeRoutes)
                                        .get(i),
                                line.path()),
                        variables);
            }
        }
        if (config.settings().server().isService()) {
            return served(line, new Placement(ANY_ROUTE, List.of(), "", listeners), Map.of());
        }
        unrouted++;
        return served(line, running.place(null, listeners), Map.of());
    }

    private List<Placement> placeRoutes(List<String> listeners) {
        return config.routes().stream()
                .map(declared -> running.place(declared.route(), listeners))
                .toList();
    }

    private static LoggedRequest.Routed served(RequestLine line, Placement placement, Map<String, String> variables) {
        return new LoggedRequest.Routed(line, placement, RequestView.Purpose.SERVE, variables);
    }

    private @Nullable Exemption exemptionOf(RequestLine line) {
        if (!line.isWellFormed()) {
            return Exemption.MALFORMED;
        } else if (!basePath.isEmpty() && !isUnder(basePath, line.rawPath())) {
            return Exemption.OUTSIDE_BASE_PATH;
        }
        return actuatorPath != null && isUnder(actuatorPath, line.rawPath()) ? Exemption.ACTUATOR : null;
    }

    private static boolean isUnder(String parent, String path) {
        return path.startsWith(parent) && (path.length() == parent.length() || path.charAt(parent.length()) == '/');
    }

    private boolean readsUsage(RequestLine line) {
        String usagePath = running.settings().usage().path();
        return usagePath != null
                && UsageOptions.isAt(basePath + usagePath, line.rawPath())
                && (line.method().equals("GET") || line.method().equals("HEAD"));
    }
}
