package io.github.headgate.actuate.internal.lookup;

import io.github.headgate.actuate.internal.view.BadRequests;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.generation.GenerationHolder;
import io.github.headgate.internal.generation.RunningConfiguration;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.identity.HttpRequestView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Finds where a described request goes and who sends it, as the gateway would for a real one. It blocks. */
public record RequestLocator(GenerationHolder generations, Supplier<RouteLocator> routes, IntSupplier mainPort) {

    /** A client's standing is looked up on so many routes at most. */
    static final int MOST_ROUTES = 1000;

    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** The request on one route, or on none. */
    public record Located(@Nullable Route route, HttpRequestView request) {}

    /** For a client alone, {@code places} starts with no route and goes on with every one. Otherwise it holds just one. */
    public record Result(RunningConfiguration generation, List<Route> routes, List<Located> places) {}

    public Result locate(DescribedRequest described) {
        RunningConfiguration generation = generations.current();
        List<Route> all =
                Objects.requireNonNull(routes.get().getRoutes().collectList().block(TIMEOUT));
        ServerWebExchange exchange = DescribedExchange.of(
                described, mainPort.getAsInt(), generation.lookup().rules.basePath());
        List<@Nullable Route> candidates = new ArrayList<>();
        candidates.add(described.isClientOnly() ? null : routeOf(described, exchange, all));
        if (described.isClientOnly()) {
            candidates.addAll(all.subList(0, Math.min(all.size(), MOST_ROUTES)));
        }
        FoundConsumer consumer = consumerOf(described, exchange, generation);
        List<Located> places = new ArrayList<>();
        for (Route route : candidates) {
            ExchangeRequest request = generation.request(exchange, route, Context.empty(), RequestView.Purpose.SERVE);
            request.identifyAs(described.identity(), consumer);
            ClientOverrides clients = generations.overrides().clients;
            request.setBoost(
                    clients == null
                            ? null
                            : clients.boostOf(request.ipAddress(), request.valueOf(Selector.CREDENTIAL)));
            request.resolve(generation.pipeline().selector().attachedTo(request).stream()
                            .flatMap(policy -> policy.resolvers().stream())
                            .collect(Collectors.toSet()))
                    .join();
            places.add(new Located(route, request));
        }
        return new Result(generation, all, places);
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
                .orElseThrow(() -> BadRequests.request("No route has this id. "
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

    private static FoundConsumer consumerOf(
            DescribedRequest described, ServerWebExchange exchange, RunningConfiguration generation) {
        String name = described.identity().consumer();
        if (name != null) {
            return generation.lookup().consumers().describe(name);
        }
        ExchangeRequest request = generation.lookup().read(exchange);
        request.identify().join();
        return new FoundConsumer(
                request.valueOf(Selector.CREDENTIAL), request.consumerSettings(), request.isLookupFailed());
    }
}
