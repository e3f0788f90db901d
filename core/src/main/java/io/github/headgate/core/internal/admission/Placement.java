package io.github.headgate.core.internal.admission;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a request stands at each level, whoever sends it. Plans are cached under it, so keep one for each route. */
public final class Placement {

    public static final Placement UNROUTED = new Placement("", List.of(), "", List.of());

    private final String route;
    private final List<String> routePolicies;
    private final String service;
    private final List<String> listeners;

    /** Null unless the upstream may read the path as another route's. Then these are the policies of those routes. */
    final @Nullable List<String> otherRoutesPolicies;

    private final int hash;

    /**
     * @param route the route's id; empty for an unrouted request
     * @param routePolicies the policies that the route names itself
     * @param service the upstream's name; empty when there is none
     */
    public Placement(String route, List<String> routePolicies, String service, List<String> listeners) {
        this(route, routePolicies, service, listeners, null);
    }

    private Placement(
            String route,
            List<String> routePolicies,
            String service,
            List<String> listeners,
            @Nullable List<String> otherRoutesPolicies) {
        this.otherRoutesPolicies = otherRoutesPolicies;
        this.route = route;
        this.routePolicies = routePolicies;
        this.service = service;
        this.listeners = listeners;
        this.hash = Objects.hash(route, routePolicies, service, listeners, otherRoutesPolicies);
    }

    /** For a request that may be meant for other routes too. It meets their policies, and no route grants it anything. */
    public Placement orRoutesWith(List<String> policies) {
        return new Placement(route, routePolicies, service, listeners, List.copyOf(policies));
    }

    public String route() {
        return route;
    }

    public List<String> routePolicies() {
        return routePolicies;
    }

    public String service() {
        return service;
    }

    public List<String> listeners() {
        return listeners;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Placement that
                && route.equals(that.route)
                && routePolicies.equals(that.routePolicies)
                && service.equals(that.service)
                && listeners.equals(that.listeners)
                && Objects.equals(otherRoutesPolicies, that.otherRoutesPolicies);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
