package io.github.headgate.internal.routing;

import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.Mistake;
import io.github.headgate.internal.settings.Server;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.core.env.Environment;
import org.springframework.http.server.PathContainer;
import org.springframework.util.AntPathMatcher;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * A route that is known by its predicates on the path, the host and the method. A route with no predicate of a kind has an
 * empty list. A request must match every item of a list, and any pattern of an item.
 *
 * @param otherPredicates the names of the rest
 * @param filters their names
 */
public record DeclaredRoute(
        RouteFacts route,
        List<List<PathPattern>> paths,
        List<List<String>> hosts,
        List<List<String>> methods,
        List<String> otherPredicates,
        List<String> filters) {

    private static final Set<String> JUDGED = Set.of("Path", "Host", "Method");

    /** As the gateway's {@code Host} predicate has it. */
    private static final AntPathMatcher HOSTS = new AntPathMatcher(".");

    /** A route of a service, which is its own upstream. */
    public static DeclaredRoute inService(RouteFacts route, List<String> paths, Set<String> methods, String basePath) {
        return new DeclaredRoute(
                route,
                paths.isEmpty()
                        ? List.of()
                        : List.of(paths.stream()
                                .map(pattern -> parse(basePath, pattern))
                                .toList()),
                List.of(),
                methods.isEmpty() ? List.of() : List.of(List.copyOf(methods)),
                List.of(),
                List.of());
    }

    /** Those of a gateway's properties, in the order in which they are tried. */
    public static List<DeclaredRoute> allIn(Environment environment, Server server) {
        List<RouteEntry> definitions =
                new ArrayList<>(RoutingProperties.bind(environment, server, "routes", Bindable.listOf(RouteEntry.class))
                        .orElse(List.of()));
        RoutingProperties.bind(environment, server, "routes-map", Bindable.mapOf(String.class, RouteEntry.class))
                .ifPresent(byId -> byId.forEach((id, definition) -> definitions.add(definition.withIdOr(id))));
        List<RouteEntry.FilterEntry> defaults = RoutingProperties.bind(
                        environment, server, "default-filters", Bindable.listOf(RouteEntry.FilterEntry.class))
                .orElse(List.of());
        // The MVC gateway binds a route's order, and then takes no notice of it.
        return IntStream.range(0, definitions.size())
                .filter(index -> definitions.get(index).enabled())
                .boxed()
                .sorted(Comparator.comparingInt(index -> server == Server.MVC_GATEWAY
                        ? 0
                        : definitions.get(index).order()))
                .map(index -> of(definitions.get(index), index, defaults, server, server.basePath(environment)))
                .toList();
    }

    private static DeclaredRoute of(
            RouteEntry definition, int index, List<RouteEntry.FilterEntry> defaults, Server server, String basePath) {
        String place = "routes[" + index + "]";

        try {

            return new DeclaredRoute(
                    new RouteFacts(
                            Objects.requireNonNullElse(definition.id(), place),
                            definition.uri() == null && server == Server.MVC_GATEWAY
                                    ? RouteFacts.SET_BY_A_FILTER
                                    : uriOf(definition),
                            definition.metadata(),
                            argumentsOf(definition, "Path")
                                    .flatMap(List::stream)
                                    .toList()),
                    argumentsOf(definition, "Path")
                            .map(patterns -> patterns.stream()
                                    .map(pattern -> parse(basePath, pattern))
                                    .toList())
                            .toList(),
                    argumentsOf(definition, "Host").toList(),
                    argumentsOf(definition, "Method").toList(),
                    definition.predicates().stream()
                            .map(predicate -> String.valueOf(predicate.name()))
                            .filter(name -> !JUDGED.contains(name))
                            .toList(),
                    Stream.concat(defaults.stream(), definition.filters().stream())
                            .map(filter -> String.valueOf(filter.name()))
                            .toList());
        } catch (IllegalArgumentException invalid) {
            throw new InvalidConfigurationException(List.of(new Mistake(
                    server.gatewayPrefixes().get(0) + "." + place,
                    null,
                    "The gateway cannot build this route. " + invalid.getMessage(),
                    null)));
        }
    }

    /** In {@code localhost:8080} the host is read as a scheme, which the gateway refuses too. */
    private static URI uriOf(RouteEntry definition) {
        URI uri = definition.uri();
        if (uri == null) {
            throw new IllegalArgumentException("It has no uri.");
        }
        Assert.isTrue(
                uri.getScheme() != null && !uri.getScheme().equalsIgnoreCase("localhost"),
                "Its uri needs a scheme, such as http://.");
        return uri;
    }

    private static PathPattern parse(String basePath, String pattern) {
        return PathPatternParser.defaultInstance.parse(
                basePath.isEmpty() || pattern.startsWith("/") ? basePath + pattern : basePath + "/" + pattern);
    }

    /** The short form and the long one both come as a map. The one flag that {@code Path} takes is left out. */
    private static Stream<List<String>> argumentsOf(RouteEntry definition, String name) {
        return definition.predicates().stream()
                .filter(predicate -> name.equals(predicate.name()))
                .map(predicate -> predicate.args().values().stream()
                        .flatMap(value -> Stream.of(StringUtils.tokenizeToStringArray(value, ",")))
                        .filter(value -> !value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false"))
                        .toList());
    }

    /**
     * The variables of the path and the host, or null if the request is not for this route.
     *
     * @param host empty if it is not known, and then any will do
     */
    public @Nullable Map<String, String> match(String method, String host, Supplier<PathContainer> path) {
        for (List<String> any : methods) {
            if (!any.contains(method)) {
                return null;
            }
        }
        Map<String, String> variables = new HashMap<>();
        for (List<PathPattern> any : paths) {
            if (!matchesPath(any, path.get(), variables)) {
                return null;
            }
        }
        for (List<String> any : hosts) {
            if (!host.isEmpty() && !matchesHost(any, host, variables)) {
                return null;
            }
        }
        return variables;
    }

    private static boolean matchesPath(List<PathPattern> patterns, PathContainer path, Map<String, String> variables) {
        for (PathPattern pattern : patterns) {
            PathPattern.PathMatchInfo match = pattern.matchAndExtract(path);
            if (match != null) {
                variables.putAll(match.getUriVariables());
                return true;
            }
        }
        return false;
    }

    private static boolean matchesHost(List<String> patterns, String host, Map<String, String> variables) {
        for (String pattern : patterns) {
            if (HOSTS.match(pattern, host)) {
                variables.putAll(HOSTS.extractUriTemplateVariables(pattern, host));
                return true;
            }
        }
        return false;
    }
}
