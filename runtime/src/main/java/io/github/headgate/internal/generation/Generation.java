package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.admission.Placement;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.ConsumerSettings;
import io.github.headgate.internal.directory.ConsumerFinder;
import io.github.headgate.internal.directory.DirectoryCache;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.identity.IdentityRules;
import io.github.headgate.internal.response.ResponseRules;
import io.github.headgate.internal.routing.ListenerMatcher;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.routing.ServiceNames;
import io.github.headgate.internal.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** One configuration, ready for requests: its engine, and all else that follows from the same settings. */
public final class Generation {

    /** What a request to {@code usage.path} has for a route, so that its consumer's own rate limits apply. */
    private static final String USAGE_ROUTE = "headgate-usage";

    private final long number;
    private final Settings settings;
    private final IdentityRules identity;
    private final RateLimitEngine engine;
    private final ConsumerFinder consumers;
    private final ResponseRules responses;
    private final ServiceNames services;
    private final ListenerMatcher listeners;
    private final boolean limitsUnrouted;

    private volatile List<RouteFacts> routes;
    private volatile RouteReadings routeReadings;
    private volatile List<ActivePolicy> plansOfRoutes;

    /** @param basePath such as {@code spring.webflux.base-path}, or empty */
    public Generation(
            Settings settings,
            String basePath,
            EngineState state,
            @Nullable DirectoryCache directory,
            @Nullable Generation previous) {
        this.number = previous == null ? 1 : previous.number + 1;
        this.settings = settings;
        this.identity = new IdentityRules(settings, basePath);
        this.responses = new ResponseRules(settings);
        this.services = new ServiceNames(settings.serviceUris());
        this.listeners = new ListenerMatcher(settings.listeners());
        this.routes = previous == null ? List.of() : previous.routes;
        this.routeReadings =
                new RouteReadings(routes, settings.policySet().attachments().routes(), services, basePath);
        Map<String, FoundConsumer> inFile = new HashMap<>();
        settings.consumers()
                .forEach((name, own) ->
                        inFile.put(name, FoundConsumer.known(name, own.equals(ConsumerSettings.NONE) ? null : own)));
        this.consumers = new ConsumerFinder(inFile, directory, settings.client().groupClaim(), state.clock());
        Attachments attachments = settings.policySet().attachments();
        this.limitsUnrouted = !attachments.global().isEmpty()
                || attachments.listeners().values().stream().anyMatch(names -> !names.isEmpty());
        // Last, since it changes state that the running generation shares, and nothing may fail after that.
        this.engine = RateLimitEngine.compile(settings.policySet(), state, previous == null ? null : previous.engine);
        this.plansOfRoutes = findPlansOfRoutes();
    }

    /** Starts at 1, and grows with each reload. */
    public long number() {
        return number;
    }

    public Settings settings() {
        return settings;
    }

    public RateLimitEngine engine() {
        return engine;
    }

    public IdentityRules identity() {
        return identity;
    }

    public ConsumerFinder consumers() {
        return consumers;
    }

    public ResponseRules responses() {
        return responses;
    }

    public ListenerMatcher listeners() {
        return listeners;
    }

    /** Whether a routed request's consumer must be found even if no attached policy asks who it is. */
    public boolean alwaysNeedsConsumer() {
        return consumers.directory() != null || settings.client().consumerHeader() != null;
    }

    /** Whether an unrouted request can meet any policy. */
    public boolean limitsUnrouted() {
        return limitsUnrouted;
    }

    /** With no route, the request is unrouted. */
    public Placement place(@Nullable RouteFacts route, List<String> listenerNames) {
        return route == null
                ? new Placement("", List.of(), "", listenerNames)
                : new Placement(route.id(), route.policies(), services.of(route), listenerNames);
    }

    /** For a routed request. It is the same placement unless the upstream may read the path as another route's. */
    public Placement placeOtherReadings(Placement placement, PathContainer path) {
        return routeReadings.place(placement, path);
    }

    public Placement placeUsageRequest(List<String> listenerNames) {
        return new Placement(USAGE_ROUTE, List.of(), "", listenerNames);
    }

    /** Tells it which routes there are. */
    public void retain(List<RouteFacts> current) {
        routes = current;
        plansOfRoutes = findPlansOfRoutes();
        routeReadings =
                new RouteReadings(current, settings.policySet().attachments().routes(), services, identity.basePath());
        engine.retainServices(
                Stream.concat(Stream.of(""), routes.stream().map(services::of)).collect(Collectors.toSet())::contains);
        routes.forEach(this::prepare);
    }

    /** Makes a route's factors and limiters ahead of its first request, so that they show from the start. */
    private void prepare(RouteFacts route) {
        Placement placement = place(route, listeners.names());
        if (placement.service().isEmpty()) {
            return;
        }
        for (ActivePolicy policy : engine.attachedTo(placement).keySet()) {
            policy.factorFor(placement.service());
            if (policy.options().concurrency() != null) {
                policy.limiterFor(placement.service());
            }
        }
    }

    /** The policies with quotas that are attached to any route or service. */
    List<ActivePolicy> plansOfRoutes() {
        return plansOfRoutes;
    }

    private List<ActivePolicy> findPlansOfRoutes() {
        Attachments attachments = settings.policySet().attachments();
        Stream<String> attached = Stream.of(attachments.routes(), attachments.services())
                .flatMap(level -> level.values().stream())
                .flatMap(List::stream);
        return Stream.concat(attached, routes.stream().flatMap(route -> route.policies().stream()))
                .distinct()
                .sorted()
                .flatMap(name -> engine.policy(name).stream())
                .filter(policy -> !policy.quotas().isEmpty())
                .toList();
    }
}
