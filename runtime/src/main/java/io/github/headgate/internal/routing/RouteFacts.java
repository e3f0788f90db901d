package io.github.headgate.internal.routing;

import io.github.headgate.internal.settings.RouteMetadataReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.springframework.core.env.Environment;
import org.springframework.web.util.UriUtils;

/** What Headgate needs of a route, on any server. The {@code paths} are the patterns of its {@code Path} predicates. */
public record RouteFacts(String id, URI uri, Map<String, Object> metadata, List<String> paths) {

    /** The URI of a route whose filters choose the upstream. */
    public static final URI SET_BY_A_FILTER = URI.create("no://op");

    private static final String SELF = "self";

    /** A route of a service, whose upstream is the application itself. */
    public static RouteFacts inService(String id, List<String> policies, List<String> paths, Environment environment) {
        String application = environment.getProperty("spring.application.name", "");
        return new RouteFacts(
                id,
                URI.create(SELF + ":"
                        + UriUtils.encode(application.isBlank() ? "application" : application, StandardCharsets.UTF_8)),
                Map.of("headgate-policies", policies),
                paths);
    }

    public boolean isServedHere() {
        return SELF.equals(uri.getScheme());
    }

    /** Those that the route names itself. */
    public List<String> policies() {
        return RouteMetadataReader.policies(metadata);
    }
}
