package io.github.headgate.internal.migration;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.cloud.gateway.filter.OrderedGatewayFilter;
import org.springframework.cloud.gateway.route.Route;

/** What an operator should know of a route's {@code RequestRateLimiter} filters after the migration. */
public final class MigrationWarnings {

    private MigrationWarnings() {}

    public static Stream<String> of(Route route) {
        List<MigratingFilterFactory.Filter> filters = route.getFilters().stream()
                .map(filter -> filter instanceof OrderedGatewayFilter ordered ? ordered.getDelegate() : filter)
                .filter(MigratingFilterFactory.Filter.class::isInstance)
                .map(MigratingFilterFactory.Filter.class::cast)
                .toList();
        Stream<String> notMoved = filters.stream()
                .map(MigratingFilterFactory.Filter::whyNotMoved)
                .filter(Objects::nonNull)
                .map(why -> "A RequestRateLimiter filter of route '" + route.getId() + "' is not migrated, because "
                        + why + ". It keeps its own limiter and numbers.");
        List<String> numbers = filters.stream()
                .map(MigratingFilterFactory.Filter::numbers)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        return numbers.size() < 2
                ? notMoved
                : Stream.concat(
                        notMoved,
                        Stream.of(
                                "Route '" + route.getId() + "' has RequestRateLimiter filters with different numbers ("
                                        + String.join("; ", numbers)
                                        + "). As in the gateway, all of them use the last, and spend from one budget."
                                        + " Keep one filter, or write policies."));
    }
}
