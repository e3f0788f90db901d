package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.internal.identity.PathPatterns;
import io.github.headgate.internal.identity.PathReadings;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.routing.ServiceNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.http.server.PathContainer;

/**
 * The other routes that a path may stand for. The gateway picks a route by the path as it was sent, and the upstream may
 * read it as one that another route leads to, as with {@code /open/../auth} or {@code /AUTH}. Immutable.
 */
final class RouteReadings {

    private record Route(String id, PathPatterns paths, List<String> policies) {}

    private final Map<String, Route> byId = new HashMap<>();

    /** Only the routes that have policies of their own. */
    private final Map<String, List<Route>> limitedByService = new HashMap<>();

    /** @param attached the policies of {@code headgate.routes}, by route */
    RouteReadings(List<RouteFacts> routes, Map<String, List<String>> attached, ServiceNames services, String basePath) {
        for (RouteFacts facts : routes) {
            List<String> policies = Stream.concat(
                            attached.getOrDefault(facts.id(), List.of()).stream(), facts.policies().stream())
                    .toList();
            Route route = new Route(facts.id(), new PathPatterns(facts.paths(), basePath, false), policies);
            if (!route.paths.isEmpty()) {
                byId.put(route.id, route);
                if (!policies.isEmpty()) {
                    limitedByService
                            .computeIfAbsent(services.of(facts), service -> new ArrayList<>())
                            .add(route);
                }
            }
        }
    }

    /** Adds the policies of every other route to the same service that the path may be meant for. */
    Placement place(Placement placement, PathContainer path) {
        List<Route> limited = placement.service().isEmpty() ? null : limitedByService.get(placement.service());
        if (limited == null) {
            return placement;
        }
        List<PathContainer> readings = PathReadings.of(path);
        Route own = byId.get(placement.route());
        // A filter may rewrite the path, so one that climbs out of its route could end anywhere on the server.
        boolean climbsOut = own != null
                && readings.size() > 1
                && PathReadings.hasDotSegment(path)
                && own.paths.match(readings) != ConditionMatch.EVERY_READING;
        List<String> others = new ArrayList<>(0);
        for (Route route : limited) {
            if (!route.id.equals(placement.route())
                    && (climbsOut
                            || (route.paths.match(readings) != ConditionMatch.NO_READING
                                    && !route.paths.matchAsSent(path)))) {
                others.addAll(route.policies);
            }
        }
        return climbsOut || !others.isEmpty() ? placement.orRoutesWith(others) : placement;
    }
}
