package io.github.headgate.internal.exchange;

import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.routing.RouteFacts;
import java.util.List;
import org.springframework.cloud.gateway.route.Route;

/** What follows from a route under one generation, worked out once for all of its requests. */
record RouteBinding(Route route, Generation generation, RouteFacts facts, Placement placement, boolean loadBalanced) {

    RouteBinding(Route route, Generation generation, RouteFacts facts) {
        this(
                route,
                generation,
                facts,
                generation.place(facts, List.of()),
                "lb".equals(route.getUri().getScheme()));
    }

    @SuppressWarnings("ReferenceEquality") // A refresh builds new routes, and comparing their contents is slow.
    boolean isOf(Route other, Generation running) {
        return route == other && generation == running;
    }
}
