package io.github.headgate.internal.actuate;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.endpoint.lookup.DescribedRequest;
import io.github.headgate.internal.endpoint.lookup.RequestLocator;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.exchange.ExchangeRequests;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.identity.FoundConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.cloud.gateway.handler.predicate.PredicateDefinition;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteDefinition;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Finds where a described request goes and who sends it, as the gateway would for a real one. It blocks. */
public record GatewayLocator(
        Generations generations,
        ExchangeRequests requests,
        Supplier<RouteLocator> routes,
        GatewayProperties gateway,
        IntSupplier mainPort)
        implements RequestLocator {

    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    @Override
    public Result locate(DescribedRequest described) {
        Generation generation = generations.current();
        List<Route> all =
                Objects.requireNonNull(routes.get().getRoutes().collectList().block(TIMEOUT));
        ServerWebExchange exchange = DescribedExchange.of(
                described, mainPort.getAsInt(), generation.identity().basePath());
        List<@Nullable Route> candidates = new ArrayList<>();
        Route found = described.isClientOnly() ? null : routeOf(described, exchange, all);
        candidates.add(found);
        if (described.isClientOnly()) {
            candidates.addAll(all.subList(0, Math.min(all.size(), MOST_ROUTES)));
        }
        FoundConsumer consumer = consumerOf(described, exchange, generation);
        List<Located> places = new ArrayList<>();
        for (Route route : candidates) {
            ExchangeRequest request =
                    requests.of(exchange, generation, route, Context.empty(), RequestView.Purpose.SERVE);
            request.identifyAs(described.identity(), consumer);
            ClientOverrides clients = generations.state().overrides().clients;
            request.setBoost(clients == null ? null : clients.boostOf(request.ipAddress(), request));
            request.resolve(generation.engine().attachedTo(request).keySet().stream()
                            .flatMap(policy -> policy.resolvers().stream())
                            .collect(Collectors.toSet()))
                    .join();
            places.add(
                    route == null
                            ? new Located(null, false, request)
                            : new Located(
                                    ExchangeRequests.factsOf(route),
                                    !route.getFilters().isEmpty(),
                                    request));
        }
        // The routes after the one that matched make no difference.
        List<Route> tried = found == null ? all : all.subList(0, all.indexOf(found) + 1);
        return new Result(generation, places, all.size(), unsureAmong(tried, described));
    }

    /** A route is sure if the properties declare it, with predicates only on the path and on what else was given. */
    private List<String> unsureAmong(List<Route> tried, DescribedRequest described) {
        Set<String> sure = gateway.getRoutes().stream()
                .filter(route -> route.getPredicates().stream().allMatch(predicate -> isGiven(predicate, described)))
                .map(RouteDefinition::getId)
                .collect(Collectors.toSet());
        return tried.stream().map(Route::getId).filter(id -> !sure.contains(id)).toList();
    }

    private static boolean isGiven(PredicateDefinition predicate, DescribedRequest described) {
        return switch (String.valueOf(predicate.getName())) {
            case "Path" -> true;
            case "Method" -> described.method() != null;
            case "Host" -> described.host() != null;
            default -> false;
        };
    }

    /** The predicates leave the path's variables in the exchange, so those of a route that is named are run too. */
    private static @Nullable Route routeOf(DescribedRequest described, ServerWebExchange exchange, List<Route> all) {
        String id = described.route();
        if (id == null) {
            return all.stream()
                    .filter(route -> matches(route, exchange))
                    .findFirst()
                    .orElse(null);
        }
        Route named = all.stream()
                .filter(route -> route.getId().equals(id))
                .findFirst()
                .orElseThrow(() -> new BadRequestException("No route has this id. "
                        + SpellingSuggestions.suggest(
                                id, all.stream().map(Route::getId).toList())));
        matches(named, exchange);
        return named;
    }

    /** The gateway, too, passes over a route whose predicate fails. */
    private static boolean matches(Route route, ServerWebExchange exchange) {
        exchange.getAttributes().put(ServerWebExchangeUtils.GATEWAY_PREDICATE_ROUTE_ATTR, route.getId());
        return Boolean.TRUE.equals(
                Mono.defer(() -> Mono.from(route.getPredicate().apply(exchange)))
                        .timeout(TIMEOUT)
                        .onErrorReturn(false)
                        .block());
    }

    private FoundConsumer consumerOf(DescribedRequest described, ServerWebExchange exchange, Generation generation) {
        if (described.identity().consumer() != null) {
            return generation.consumers().describe(described.identity());
        }
        ExchangeRequest request = requests.read(exchange, generation);
        request.identify().join();
        return request.consumer();
    }
}
