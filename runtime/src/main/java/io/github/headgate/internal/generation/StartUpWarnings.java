package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.internal.binding.SpellingSuggestions;
import io.github.headgate.internal.routing.ResponseTimeouts;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.settings.Settings;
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

/**
 * What is legal but probably not meant. Policies and routes that do not fit only warn, because routes may appear at run time.
 *
 * @param allRoutes false if the controllers of a service are not among them
 */
public record StartUpWarnings(
        Generation generation,
        List<RouteFacts> routes,
        @Nullable Duration defaultTimeout,
        boolean hasDirectory,
        boolean allRoutes) {

    public List<String> all() {
        return Stream.of(
                        slowFactors(),
                        localMigration(),
                        attachedNowhere(),
                        unknownRoutes(),
                        unknownPolicies(),
                        unknownGroups(),
                        withoutTimeout())
                .flatMap(Function.identity())
                .toList();
    }

    private Stream<String> slowFactors() {
        return generation.settings().policySet().policies().stream()
                .filter(policy -> policy.adaptive() != null
                        && policy.adaptive().ewmaWindow().compareTo(Duration.ofHours(1)) > 0)
                .map(
                        policy -> "headgate.policies." + policy.name()
                                + ".adaptive.ewma-window is over an hour, so the factor will hardly notice an outage. The default is 10s.");
    }

    private Stream<String> localMigration() {
        Settings settings = generation.settings();
        return settings.migrateRequestRateLimiter() && settings.store() == Store.LOCAL
                ? Stream.of(
                        "Routes with RequestRateLimiter now keep their budgets in this instance, which does not share them"
                                + " with others. To share them, set headgate.store: redis.")
                : Stream.empty();
    }

    private Stream<String> attachedNowhere() {
        if (hasDirectory || !allRoutes) {
            return Stream.empty(); // Its answers, or an annotation, may name any policy.
        }
        Attachments attachments = generation.settings().policySet().attachments();
        Set<String> attached = new HashSet<>(attachments.global());
        Stream.of(attachments.listeners(), attachments.services(), attachments.routes(), attachments.consumers())
                .forEach(level -> level.values().forEach(attached::addAll));
        routes.forEach(route -> attached.addAll(route.policies()));
        return generation.settings().policySet().policies().stream()
                .map(Policy::name)
                .filter(name -> !attached.contains(name))
                .map(name -> "Policy '" + name + "' is attached nowhere, so it limits nothing. Name it in"
                        + " headgate.global-policies, or under a listener, service, route or consumer.");
    }

    private Stream<String> unknownRoutes() {
        Set<String> ids = routes.stream().map(RouteFacts::id).collect(Collectors.toSet());
        return generation.settings().policySet().attachments().routes().keySet().stream()
                .filter(id -> !ids.contains(id) && (allRoutes || !id.startsWith("/")))
                .sorted()
                .map(id -> "headgate.routes names the unknown route '" + id
                        + "'. Its policies apply once a route has that id."
                        + SpellingSuggestions.closest(id, ids)
                                .map(advice -> " " + advice)
                                .orElse(""));
    }

    private Stream<String> unknownPolicies() {
        return routes.stream()
                .flatMap(route -> route.policies().stream()
                        .filter(name -> generation.engine().policy(name).isEmpty())
                        .map(name -> "Route '" + route.id() + "' names the unknown policy '" + name
                                + "' in its metadata, and runs without it. Define it under headgate.policies."));
    }

    private Stream<String> unknownGroups() {
        Map<String, ConsumerSettings> consumers = generation.settings().consumers();
        return consumers.values().stream()
                .flatMap(consumer -> Stream.ofNullable(consumer.group()))
                .filter(group -> !hasDirectory && !consumers.containsKey(group))
                .distinct()
                .sorted()
                .map(group ->
                        "The group '" + group + "' is not under headgate.consumers, so it gives its members no plan."
                                + SpellingSuggestions.closest(group, consumers.keySet())
                                        .map(advice -> " " + advice)
                                        .orElse(""));
    }

    /** One warning for each policy that learns only from answers, naming the first such route. */
    private Stream<String> withoutTimeout() {

        Map<String, String> routeByPolicy = new TreeMap<>();
        for (RouteFacts route : routes) {
            Placement placement = generation.place(route, generation.listeners().names());
            if (!placement.service().isEmpty()
                    && !route.isServedHere()
                    && ResponseTimeouts.nanosOf(route, defaultTimeout) == 0) {
                generation.engine().attachedTo(placement).keySet().stream()
                        .map(ActivePolicy::options)
                        .filter(policy -> policy.adaptive() != null
                                || (policy.concurrency() != null
                                        && policy.concurrency().algorithm()
                                                == AdaptiveConcurrencyLimitOptions.Algorithm.AIMD))
                        .forEach(policy -> routeByPolicy.putIfAbsent(policy.name(), route.id()));
            }
        }
        return routeByPolicy.entrySet().stream()
                .map(found -> "Policy '" + found.getKey() + "' follows the upstream of route '" + found.getValue()
                        + "', which has no response timeout, so a hung upstream would go unnoticed. Set "
                        + generation.settings().server().timeoutProperties().get(0) + ".");
    }
}
