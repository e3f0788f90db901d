package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.routing.RouteFacts;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds where a described request goes on one kind of server, as a real one would. It may block. */
public interface RequestLocator {
    /** A client's standing is looked up on so many routes at most. */
    int MOST_ROUTES = 1000;

    /**
     * The request on one route, or on none. Its consumer, its boost and its resolvers' keys are known.
     *
     * @param body reads the pasted body, if there is one, and keeps nothing but what the request has learned from it
     */
    record Located(
            @Nullable RouteFacts route,
            boolean routeHasFilters,
            HttpRequestView request,
            Function<Set<String>, CompletableFuture<RequestView.@Nullable BodyProblem>> body) {}

    /**
     * Where the request goes.
     *
     * @param places for a client alone, no route and then every one. Otherwise just one
     * @param routeCount how many routes there are in all
     * @param unsureRoutes the ids of the routes that were tried, and that may test more than was described
     * @param beforeLogin the request as an anonymous one, if its address must pass its rate limits first because its logins have failed
     */
    record Result(
            Generation generation,
            List<Located> places,
            int routeCount,
            List<String> unsureRoutes,
            @Nullable Located beforeLogin) {}

    Result locate(DescribedRequest described);
}
