package io.github.headgate.internal.generation;

import io.github.headgate.client.Clients;
import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.pipeline.Pipeline;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.internal.pipeline.ResponseRules;
import io.github.headgate.core.internal.policy.WaitAndSteerOptions;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.ConsumerSettings;
import io.github.headgate.core.internal.quota.QuotaOptions;
import io.github.headgate.core.policy.Attachments;
import io.github.headgate.internal.directory.ConsumerFinder;
import io.github.headgate.internal.directory.DirectoryCache;
import io.github.headgate.internal.exchange.ClientLookup;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.exchange.RouteBinding;
import io.github.headgate.internal.identity.FoundConsumer;
import io.github.headgate.internal.routing.ListenerMatcher;
import io.github.headgate.internal.routing.ServiceNames;
import io.github.headgate.internal.settings.PlanSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.web.server.ServerWebExchange;
import reactor.util.context.ContextView;

/** One generation, with all that the gateway derives from the same properties. A request reads it once. */
@SuppressWarnings("deprecation")
public final class RunningConfiguration {

    /** What a request to {@code usage.path} has for a route, so that its consumer's own rate limits apply. */
    private static final String USAGE_ROUTE = "headgate-usage";

    private final HeadgateProperties properties;
    private final Generation core;
    private final Clients clients;
    private final ServiceNames services;
    private final ListenerMatcher listeners;
    private final boolean hasListeners;
    private final Pipeline pipeline;
    private final ClientLookup lookup;
    private final boolean limitsUnrouted;
    private final Supplier<@Nullable Duration> defaultTimeout;
    private final Map<String, RouteBinding> bindings = new ConcurrentHashMap<>();
    private PlanSettings plans = PlanSettings.NONE;
    private @Nullable String usagePath;
    private boolean hasStages;

    /** The policies in the metadata of any route. */
    private volatile Set<String> namedByRoutes = Set.of();

    RunningConfiguration(
            HeadgateProperties properties,
            Generation core,
            Clients clients,
            Supplier<@Nullable Duration> defaultTimeout) {
        this.defaultTimeout = defaultTimeout;
        this.properties = properties;
        this.core = core;
        this.clients = clients;
        this.services = new ServiceNames(properties.serviceUris());
        this.listeners = new ListenerMatcher(properties.listeners());
        this.hasListeners = !properties.listeners().isEmpty();
        this.lookup = Facades.unwrap(clients);
        this.pipeline = withResponseRules(Facades.unwrap(core), properties);
        Attachments attachments = properties.policySet().attachments();
        this.limitsUnrouted = !attachments.global().isEmpty() || namesAny(attachments.listeners());
    }

    private static Pipeline withResponseRules(Pipeline compiled, HeadgateProperties properties) {
        HeadgateProperties.Response response = properties.response();
        ResponseRules rules = new ResponseRules(
                response.limitedStatus(),
                response.shedStatus(),
                properties.failureStatuses(),
                response.headers().contains(HeadgateProperties.HeaderStyle.X_RATELIMIT),
                response.headers().contains(HeadgateProperties.HeaderStyle.IETF),
                compiled.selector().policies().values());
        return compiled.with(rules);
    }

    /** Set once, before the first request. */
    void configure(Map<String, WaitAndSteerOptions> byPolicy, PlanSettings planned, RunningConfiguration previous) {
        plans = planned;
        usagePath = planned.usage().path();
        namedByRoutes = previous.namedByRoutes;
        pipeline.selector()
                .policies()
                .forEach((name, policy) -> policy.configure(byPolicy.getOrDefault(name, WaitAndSteerOptions.DEFAULTS)));
    }

    private static boolean namesAny(Map<String, List<String>> attachments) {
        return attachments.values().stream().anyMatch(policies -> !policies.isEmpty());
    }

    public HeadgateProperties properties() {
        return properties;
    }

    public Generation core() {
        return core;
    }

    public Clients clients() {
        return clients;
    }

    public ListenerMatcher listeners() {
        return listeners;
    }

    /** An unrouted request meets only listener and global policies, whoever sends it. */
    public Placement place(@Nullable Route route, @Nullable String consumer, List<String> listenerNames) {
        if (route == null) {
            return new Placement(null, "", List.of(), "", listenerNames);
        }
        RouteBinding binding = bindingOf(route);
        return new Placement(consumer, route.getId(), binding.policies, binding.service, listenerNames);
    }

    /** Where a request stands before its consumer is known. */
    public Placement placeFor(RequestView.Purpose purpose, @Nullable Route route, List<String> listenerNames) {
        return purpose == RequestView.Purpose.READ_USAGE
                ? new Placement(null, USAGE_ROUTE, List.of(), "", listenerNames)
                : place(route, null, listenerNames);
    }

    private RouteBinding bindingOf(Route route) {
        RouteBinding binding = bindings.get(route.getId());
        if (binding == null || !isSame(binding.route, route)) {
            binding = new RouteBinding(route, services.of(route), defaultTimeout);
            bindings.put(route.getId(), binding);
        }
        return binding;
    }

    @SuppressWarnings("ReferenceEquality") // A refresh builds new routes, and comparing their contents is slow.
    private static boolean isSame(Route one, Route other) {
        return one == other;
    }

    void retain(List<Route> routes) {
        bindings.clear();
        core.retainServices(
                Stream.concat(Stream.of(""), routes.stream().map(services::of)).collect(Collectors.toSet())::contains);
        routes.forEach(this::prepare);
        namedByRoutes = routes.stream()
                .flatMap(route -> bindingOf(route).policies.stream())
                .collect(Collectors.toSet());
    }

    /** Makes a route's factors and limiters ahead of its first request, so that they show from the start. */
    private void prepare(Route route) {
        Placement placement = place(route, null, listeners.names());
        for (Attached attached : placement.service().isEmpty() ? List.<Attached>of() : core.attachedTo(placement)) {
            PolicyHandle policy = core.policy(attached.policy().name()).orElseThrow();
            policy.factorFor(placement.service());
            policy.limiter(placement.service());
        }
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    public ClientLookup lookup() {
        return lookup;
    }

    public ExchangeRequest request(
            ServerWebExchange exchange, @Nullable Route route, ContextView context, RequestView.Purpose purpose) {
        Placement placement = placeFor(purpose, route, hasListeners ? listeners.of(exchange) : List.of());
        return new ExchangeRequest(
                exchange, route == null ? null : bindingOf(route), placement, lookup, context, purpose);
    }

    /** Whether an unrouted request can meet any policy. */
    public boolean limitsUnrouted() {
        return limitsUnrouted;
    }

    /** Gives the policies their quotas, and the consumers their directory. Called once, before the first request. */
    public void joinPlans(Function<QuotaOptions, ActiveQuota> activate, @Nullable DirectoryCache directory) {
        Map<String, ActivePolicy> policies = pipeline.selector().policies();
        policies.forEach((name, policy) -> policy.configure(
                plans.quotasOf(name).stream().map(activate).toList(),
                plans.requireConsumer().contains(name),
                plans.inFlightAndWaitsOf(name)));
        hasStages = policies.values().stream().anyMatch(policy -> policy.staged() != null);
        Map<String, FoundConsumer> inFile = new HashMap<>();
        plans.consumers()
                .forEach((name, settings) -> inFile.put(
                        name,
                        new FoundConsumer(name, settings.equals(ConsumerSettings.NONE) ? null : settings, false)));
        lookup.configure(new ConsumerFinder(inFile, directory));
    }

    /** Whether a request may hold a place, or have its body read, so that even an unrouted one must be followed to its end. */
    public boolean hasStages() {
        return hasStages;
    }

    public PlanSettings plans() {
        return plans;
    }

    /** Null if there is none. */
    public @Nullable String usagePath() {
        return usagePath;
    }

    /** Those attached to any route or service. One may come more than once. */
    Stream<ActivePolicy> policiesOfRoutes() {
        Attachments attachments = properties.policySet().attachments();
        Stream<String> attached = Stream.of(attachments.routes(), attachments.services())
                .flatMap(level -> level.values().stream())
                .flatMap(List::stream);
        return Stream.concat(attached, namedByRoutes.stream())
                .sorted()
                .map(pipeline.selector().policies()::get)
                .filter(Objects::nonNull);
    }
}
