package io.github.headgate.internal.exchange;

import io.github.headgate.config.RouteMetadata;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;

/** What a route says about itself, worked out once for all of its requests. */
public final class RouteBinding {

    public final Route route;

    /** The upstream's name; empty for a route that stays inside the gateway. */
    public final String service;

    /** The policies in the route's metadata. */
    public final List<String> policies;

    final boolean loadBalanced;
    private final Supplier<@Nullable Duration> defaultTimeout;

    public RouteBinding(Route route, String service, Supplier<@Nullable Duration> defaultTimeout) {
        this.route = route;
        this.service = service;
        this.policies = RouteMetadata.policies(route.getMetadata());
        this.loadBalanced = "lb".equals(route.getUri().getScheme());
        this.defaultTimeout = defaultTimeout;
    }

    long responseTimeoutNanos() {
        return ResponseTimeouts.nanosOf(route, defaultTimeout.get());
    }
}
