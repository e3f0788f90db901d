package io.github.headgate.internal.servlet;

import io.github.headgate.internal.exchange.RouteBinding;
import org.jspecify.annotations.Nullable;

/** Finds the route of a servlet request. */
public interface ServletRoutes {

    /**
     * Null for an unrouted request.
     *
     * @param pattern what its handler or its servlet is mapped to
     * @param handler Spring MVC's, or null for another servlet
     */
    @Nullable
    RouteBinding routeOf(ServletExchange exchange, @Nullable String pattern, @Nullable Object handler);

    /** Hears of each attribute that the routing sets, and with null of each that it removes. */
    default void onAttribute(ServletExchange exchange, String name, @Nullable Object value) {}
}
