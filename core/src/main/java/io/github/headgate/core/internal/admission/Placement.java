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
    private final int hash;

    /**
     * @param route the route's id; empty for an unrouted request
     * @param routePolicies the policies that the route names itself
     * @param service the upstream's name; empty when there is none
     */
    public Placement(String route, List<String> routePolicies, String service, List<String> listeners) {
        this.route = route;
        this.routePolicies = routePolicies;
        this.service = service;
        this.listeners = listeners;
        this.hash = Objects.hash(route, routePolicies, service, listeners);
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
                && listeners.equals(that.listeners);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
