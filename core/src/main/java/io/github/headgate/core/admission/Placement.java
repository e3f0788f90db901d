package io.github.headgate.core.admission;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a request stands at each level.
 *
 * @param route the route's id; empty for an unrouted request
 * @param routePolicies the policies that the route names itself
 * @param service the upstream's name; empty when there is none
 */
public record Placement(
        @Nullable String consumer, String route, List<String> routePolicies, String service, List<String> listeners) {}
