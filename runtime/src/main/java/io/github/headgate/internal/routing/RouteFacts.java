package io.github.headgate.internal.routing;

import io.github.headgate.internal.settings.RouteMetadataReader;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** What Headgate needs of a route, on any server. The {@code paths} are the patterns of its {@code Path} predicates. */
public record RouteFacts(String id, URI uri, Map<String, Object> metadata, List<String> paths) {

    /** Those that the route names itself. */
    public List<String> policies() {
        return RouteMetadataReader.policies(metadata);
    }
}
