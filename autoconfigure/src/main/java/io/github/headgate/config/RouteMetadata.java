package io.github.headgate.config;

import io.github.headgate.internal.settings.RouteMetadataReader;
import java.util.List;
import java.util.Map;

/** The policies that routes name in their own metadata. */
public final class RouteMetadata {

    private RouteMetadata() {}

    /** Takes a list, a comma string, or the map keyed 0, 1 and so on that Spring makes of a YAML list. */
    public static List<String> policies(Map<String, Object> metadata) {
        return RouteMetadataReader.policies(metadata);
    }
}
