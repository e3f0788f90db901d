package io.github.headgate.internal.generation;

import io.github.headgate.client.Clients;
import io.github.headgate.client.Resolvers;
import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.policy.WaitAndSteerOptions;
import io.github.headgate.core.internal.remote.StoreExtensions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.internal.settings.PlanSettings;
import io.github.headgate.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;

/** Holds the running generation, and replaces it in one step. */
public final class GenerationHolder {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");

    private final Ticker ticker;
    private final Resolvers resolvers;
    private final String basePath;
    private final @Nullable RemoteStore store;

    /** Each migrated route is a generation of one policy, because routes change apart from the properties. */
    private final Map<String, Generation> migrated = new ConcurrentHashMap<>();

    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private volatile Supplier<@Nullable Duration> defaultTimeout = () -> null;
    private Map<String, WaitAndSteerOptions> waitAndSteer = Map.of();
    private PlanSettings plans = PlanSettings.NONE;
    private volatile @Nullable PlanServices services;
    private volatile RunningConfiguration current;
    private volatile @Nullable String reloadError;
    private volatile @Nullable Fleet fleet;
    private volatile String digest = "";
    private volatile Supplier<String> instanceName = () -> "unnamed";

    /** @param basePath {@code spring.webflux.base-path}, or empty */
    public GenerationHolder(
            HeadgateProperties properties,
            Ticker ticker,
            Resolvers resolvers,
            String basePath,
            @Nullable RemoteStore store) {
        this.ticker = ticker;
        this.resolvers = resolvers;
        this.basePath = basePath;
        this.store = store;
        this.current = compile(properties, null);
        overrides().listen((override, fromAnotherInstance) -> {
            if (override.id().target() instanceof Target.PolicyName named) {
                policy(named.name()).ifPresent(policy -> apply(override, policy));
            }
        });
        openStore(properties, plans);
    }

    public RunningConfiguration current() {
        return current;
    }

    /** The running generation, then those of migrated routes. */
    public Stream<Generation> all() {
        return Stream.concat(Stream.of(current.core()), migrated.values().stream());
    }

    public List<PolicyHandle> policies() {
        return all().flatMap(generation -> generation.policies().stream()).toList();
    }

    public Optional<PolicyHandle> policy(String name) {
        return all().flatMap(generation -> generation.policy(name).stream()).findFirst();
    }

    public OverrideTable overrides() {
        return current.pipeline().overrides();
    }

    /** Null unless Headgate's own Redis store is in use. */
    public @Nullable Fleet fleet() {
        return fleet;
    }

    /** Says what other instances are to call this one. */
    public void nameInstance(Supplier<String> name) {
        instanceName = name;
    }

    /** Whether the route's {@code RequestRateLimiter} has run on Headgate. */
    public boolean isMigrated(String route) {
        return migrated.containsKey(route);
    }

    private void apply(OperatorOverride override, PolicyHandle policy) {
        Duration left = override.timeLeft(ticker.read());
        if (override.id().kind() == OperatorOverride.Kind.PIN) {
            policy.pin(override.details().factor(), left);
        } else {
            policy.suspend(left);
        }
    }

    /** For a policy that is new here, which the fleet may have pinned or suspended already. */
    private void applyOverrides(PolicyHandle policy) {
        overrides().ofPolicy(policy.policy().name()).forEach(override -> apply(override, policy));
    }

    /** Null unless Redis is in use. */
    public RemoteStore.@Nullable Status storeStatus() {
        return store == null ? null : store.status();
    }

    /** Why the latest refresh was refused; null once one is accepted. */
    public @Nullable String reloadError() {
        return reloadError;
    }

    /** Runs a task now, and after each change of the policies or the routes, never on an event loop. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
        watcher.run();
    }

    /** Runs the watchers. Requests also make state, so this is worth doing now and then. */
    public void announce() {
        for (Runnable watcher : watchers) {
            try {
                watcher.run();
            } catch (RuntimeException e) {
                // The change has been made, and must not be reported as refused.
                LOG.warn("A watcher of Headgate's configuration, such as its meters, failed", e);
            }
        }
    }

    /**
     * Supplies, before the first request, what the released constructor cannot take.
     *
     * @param responseTimeout the gateway's, for routes that have none of their own
     */
    public synchronized void complete(
            Settings atStart, Supplier<@Nullable Duration> responseTimeout, PlanServices planServices) {
        defaultTimeout = responseTimeout;
        services = planServices;
        prepare(new Settings(current.properties(), atStart.waitAndSteer(), atStart.plans()));
        publish(current, atStart);
        announce();
    }

    /** Null until {@link #complete}, which an application that runs this class by itself may never call. */
    public @Nullable PlanServices planServices() {
        return services;
    }

    /** Keeps the settings that these properties have no room for. */
    public synchronized void reload(HeadgateProperties properties) {
        reload(new Settings(properties, waitAndSteer, plans));
    }

    public synchronized void reload(Settings settings) {
        prepare(settings);
        publish(compile(settings.properties(), current.core()), settings);
        reloadError = null;
        announce();
    }

    private void prepare(Settings settings) {
        if (services != null) {
            services.prepare(settings, store);
        }
        openStore(settings.properties(), settings.plans());
    }

    private void publish(RunningConfiguration fresh, Settings settings) {
        waitAndSteer = settings.waitAndSteer();
        plans = settings.plans();
        fresh.configure(waitAndSteer, plans, current);
        if (services != null) {
            services.join(fresh, plans, store);
        }
        Map<String, ActivePolicy> before = current.pipeline().selector().policies();
        current = fresh;
        for (PolicyHandle policy : fresh.core().policies()) {
            ActivePolicy old = before.get(policy.policy().name());
            if (old == null) {
                applyOverrides(policy);
            } else if (policy.runsDry() && !SettingsInForce.haveSameLimits(old, Facades.unwrap(policy))) {
                Facades.unwrap(policy).restartTrial();
            }
        }
        overrides().retainPolicies(name -> policy(name).isPresent());
        joinFleet();
    }

    private void joinFleet() {
        StoreExtensions own = storeStatus() == null ? null : StoreExtensions.of(store);
        if (own != null) {
            digest = SettingsInForce.digestOf(current);
            own.fleet()
                    .join(
                            overrides(),
                            () -> new Fleet.Self(
                                    instanceName.get(),
                                    digest,
                                    current.pipeline().totals().byOutcome()));
            fleet = own.fleet();
        }
    }

    public void reloadFailed(String reason) {
        reloadError = reason;
    }

    /** Lets go of all that belongs to routes and services that are gone. */
    public void retain(List<Route> routes) {
        current.retain(routes);
        migrated.keySet().retainAll(routes.stream().map(Route::getId).collect(Collectors.toSet()));
        announce();
    }

    /** The route's own generation, compiled anew if its policy has changed. */
    public Generation migrated(String route, Policy policy) {
        int maxKeys = current.properties().policySet().maxKeys();
        Generation known = migrated.get(route);
        if (known != null && runs(known, policy, maxKeys)) {
            return known;
        }
        Generation compiled = migrated.compute(
                route,
                (id, old) -> old != null && runs(old, policy, maxKeys)
                        ? old
                        : Generation.compile(PolicySet.of(policy).withMaxKeys(maxKeys), ticker, store, old));
        if (known == null) {
            compiled.policies().forEach(this::applyOverrides);
        }
        return compiled;
    }

    private static boolean runs(Generation generation, Policy policy, int maxKeys) {
        return generation.policySet().maxKeys() == maxKeys
                && generation.policySet().policies().get(0).equals(policy);
    }

    private void openStore(HeadgateProperties properties, PlanSettings planned) {
        if (store != null
                && (properties.usesRedis()
                        || properties.store() == Store.REDIS
                        || planned.hasQuotaIn(Store.REDIS)
                        || planned.hasInFlightLimitIn(Store.REDIS))) {
            store.open(properties.redis(), new RemoteEventHandler(this));
        }
    }

    @SuppressWarnings("deprecation")
    private RunningConfiguration compile(HeadgateProperties properties, @Nullable Generation previous) {
        // First what could fail: compiling the core changes quotas that the running generation shares.
        Clients clients = new Clients(properties, resolvers, basePath);
        return new RunningConfiguration(
                properties,
                Generation.compile(properties.policySet(), ticker, store, previous),
                clients,
                () -> defaultTimeout.get());
    }
}
