package io.github.headgate.internal.generation;

import io.github.headgate.config.ConfigurationWarnings;
import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.policy.Attachments;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.exchange.ResponseTimeouts;
import io.github.headgate.internal.migration.MigrationWarnings;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;

/** What is legal but probably not meant. Policies and routes that do not fit only warn, because routes may appear at run time. */
public record StartUpWarnings(
        RunningConfiguration generation,
        List<Route> routes,
        @Nullable Duration defaultTimeout,
        boolean hasDirectory) {

    public List<String> all() {
        return Stream.of(
                        ConfigurationWarnings.of(generation.properties()).stream(),
                        attachedNowhere(),
                        unknownRoutes(),
                        unknownPolicies(),
                        withoutTimeout(),
                        routes.stream().flatMap(MigrationWarnings::of))
                .flatMap(Function.identity())
                .toList();
    }

    private Stream<String> attachedNowhere() {
        if (hasDirectory) {
            return Stream.empty(); // Its answers may name any policy.
        }
        Attachments attachments = generation.properties().policySet().attachments();
        Set<String> attached = new HashSet<>(attachments.global());
        Stream.of(attachments.listeners(), attachments.services(), attachments.routes(), attachments.consumers())
                .forEach(level -> level.values().forEach(attached::addAll));
        routes.forEach(route -> attached.addAll(placementOf(route).routePolicies()));
        return generation.properties().policySet().policies().stream()
                .map(Policy::name)
                .filter(name -> !attached.contains(name))
                .map(name -> "Policy '" + name + "' is attached nowhere, so it limits nothing. Name it in"
                        + " headgate.global-policies, or under a listener, service, route or consumer.");
    }

    private Stream<String> unknownRoutes() {
        Set<String> ids = routes.stream().map(Route::getId).collect(Collectors.toSet());
        return generation.properties().policySet().attachments().routes().keySet().stream()
                .filter(id -> !ids.contains(id))
                .sorted()
                .map(id -> "headgate.routes names the unknown route '" + id
                        + "'. Its policies apply once a route has that id."
                        + SpellingSuggestions.closest(id, ids)
                                .map(advice -> " " + advice)
                                .orElse(""));
    }

    private Stream<String> unknownPolicies() {
        return routes.stream()
                .flatMap(route -> placementOf(route).routePolicies().stream()
                        .filter(name -> generation.core().policy(name).isEmpty())
                        .map(name -> "Route '" + route.getId() + "' names the unknown policy '" + name
                                + "' in its metadata, and runs without it. Define it under headgate.policies."));
    }

    /** One warning for each policy, naming the first such route. */
    private Stream<String> withoutTimeout() {

        Map<String, String> routeByPolicy = new TreeMap<>();
        for (Route route : routes) {
            Placement placement =
                    generation.place(route, null, generation.listeners().names());
            if (!placement.service().isEmpty() && ResponseTimeouts.nanosOf(route, defaultTimeout) == 0) {
                generation.core().attachedTo(placement).stream()
                        .map(Attached::policy)
                        .filter(policy -> policy.adaptive() != null || policy.concurrency() != null)
                        .forEach(policy -> routeByPolicy.putIfAbsent(policy.name(), route.getId()));
            }
        }
        return routeByPolicy.entrySet().stream()
                .map(found -> "Policy '" + found.getKey() + "' follows the upstream of route '" + found.getValue()
                        + "', which has no response timeout, so a hung upstream would go unnoticed. Set"
                        + " spring.cloud.gateway.server.webflux.httpclient.response-timeout.");
    }

    private Placement placementOf(Route route) {
        return generation.place(route, null, List.of());
    }
}
