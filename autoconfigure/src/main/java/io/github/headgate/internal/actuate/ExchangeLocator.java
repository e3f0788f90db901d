package io.github.headgate.internal.actuate;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.body.IncomingBody;
import io.github.headgate.internal.endpoint.lookup.DescribedRequest;
import io.github.headgate.internal.endpoint.lookup.RequestLocator;
import io.github.headgate.internal.endpoint.view.BadRequestException;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.exchange.ExchangeRequests;
import io.github.headgate.internal.exchange.RouteBinding;
import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.identity.FoundConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.util.context.Context;

/** Finds where a described request goes and who sends it, as the application would for a real one. It blocks. */
public record ExchangeLocator(Gatekeeper gatekeeper, IntSupplier mainPort) implements RequestLocator {

    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** A route, and what this request to it is bound to. */
    private record Found(Routes.Listed route, RouteBinding binding) {}

    @Override
    public Result locate(DescribedRequest described) {
        Generation generation = gatekeeper.generations.current();
        ExchangeRequests requests = gatekeeper.requests;
        List<Routes.Listed> all =
                Objects.requireNonNull(requests.routes.all().collectList().block(TIMEOUT));
        ServerWebExchange exchange = DescribedExchange.of(
                described, mainPort.getAsInt(), generation.identity().basePath());
        List<@Nullable Found> candidates = new ArrayList<>();
        Found found = described.isClientOnly() ? null : routeOf(described, exchange, all);
        candidates.add(found);
        if (described.isClientOnly()) {
            all.stream().limit(MOST_ROUTES).forEach(route -> candidates.add(new Found(route, route.binding())));
        }
        FoundConsumer consumer = consumerOf(described, exchange, generation);
        List<Located> places = new ArrayList<>();
        for (Found candidate : candidates) {
            RouteBinding route = candidate == null ? null : candidate.binding;
            ExchangeRequest request =
                    requests.of(exchange, generation, route, Context.empty(), RequestView.Purpose.SERVE);
            request.identifyAs(described.identity(), consumer);
            ClientOverrides clients = gatekeeper.generations.state().overrides().clients;
            request.setBoost(clients == null ? null : clients.boostOf(request.ipAddress(), request));
            request.resolve(generation.engine().attachedTo(request).keySet().stream()
                            .flatMap(policy -> policy.resolvers().stream())
                            .collect(Collectors.toSet()))
                    .join();
            Located place = new Located(
                    route == null ? null : route.facts,
                    candidate != null && candidate.route.hasFilters(),
                    request,
                    fields -> readBody(described, exchange, request, fields));
            readKeys(place, generation);
            places.add(place);
        }
        // The routes after the one that matched make no difference.
        List<String> unsure = (found == null ? all : all.subList(0, all.indexOf(found.route) + 1))
                .stream()
                        .filter(route -> !route.isSure(described.method() != null, described.host() != null))
                        .filter(route -> described.target() == null
                                || route.mayTake(exchange.getRequest().getPath()))
                        .map(ExchangeLocator::idOf)
                        .distinct()
                        .toList();
        ExchangeRequest anonymous =
                requests.of(exchange, generation, null, Context.empty(), RequestView.Purpose.ANSWERED);
        boolean screened = generation.limitsUnrouted() && gatekeeper.hasFailedLately(anonymous.address());
        return new Result(
                generation,
                places,
                all.size(),
                unsure,
                screened
                        ? new Located(
                                null, false, anonymous, fields -> readBody(described, exchange, anonymous, fields))
                        : null);
    }

    /** So that the keys can be shown and reset, also where a forecast refuses before it comes to the body. */
    private static void readKeys(Located place, Generation generation) {
        Set<String> fields = generation.engine().select(place.request()).stream()
                .map(applied -> applied.policy().options())
                .flatMap(policy -> Stream.concat(
                        policy.testedFields(),
                        policy.selectors().flatMap(selector -> Stream.ofNullable(selector.bodyField()))))
                .collect(Collectors.toSet());
        if (!fields.isEmpty()) {
            place.body().apply(fields).join();
        }
    }

    private static CompletableFuture<RequestView.@Nullable BodyProblem> readBody(
            DescribedRequest described, ServerWebExchange exchange, ExchangeRequest request, Set<String> fields) {
        return described.body() == null
                ? CompletableFuture.completedFuture(null)
                : request.readBody(new RequestView.BodyNeeds(fields, true))
                        .whenComplete((problem, fault) -> IncomingBody.release(exchange));
    }

    private static String idOf(Routes.Listed route) {
        return route.binding().facts.id();
    }

    /** Matching leaves the path's variables in the exchange, so a route that is named is matched too. */
    private static @Nullable Found routeOf(
            DescribedRequest described, ServerWebExchange exchange, List<Routes.Listed> all) {
        String id = described.route();
        List<Routes.Listed> wanted = all.stream()
                .filter(route -> id == null || idOf(route).equals(id))
                .toList();
        for (Routes.Listed route : wanted) {
            RouteBinding binding = route.match(exchange);
            if (binding != null) {
                return new Found(route, binding);
            }
        }
        if (id != null && wanted.isEmpty()) {
            throw new BadRequestException("No route has this id. "
                    + SpellingSuggestions.suggest(
                            id, all.stream().map(ExchangeLocator::idOf).toList()));
        }
        return id == null ? null : new Found(wanted.get(0), wanted.get(0).binding());
    }

    private FoundConsumer consumerOf(DescribedRequest described, ServerWebExchange exchange, Generation generation) {
        if (described.identity().consumer() != null) {
            return generation.consumers().describe(described.identity());
        }
        ExchangeRequest request = gatekeeper.requests.read(exchange, generation);
        request.identify().join();
        return request.consumer();
    }
}
