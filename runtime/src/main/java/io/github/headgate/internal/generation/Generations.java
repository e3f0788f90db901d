package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.override.Fleet;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.override.Target;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.internal.fleet.FleetStore;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.routing.RouteFacts;
import io.github.headgate.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Holds the running {@link Generation} and what outlives it, and replaces it in one step. */
public final class Generations implements AutoCloseable {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");

    private final String basePath;
    private final @Nullable FleetStore store;
    private final PlanServices services;
    private final Supplier<String> instanceName;
    private final EngineState state;

    /** Each migrated route has an engine of one policy, because routes change apart from the properties. */
    private final Map<String, RateLimitEngine> migrated = new ConcurrentHashMap<>();

    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private volatile @Nullable Generation current;
    private volatile @Nullable String reloadError;
    private volatile List<String> reloadWarnings = List.of();
    private volatile String digest = "";

    /**
     * {@link #reload} must follow, with the first settings.
     *
     * @param basePath such as {@code spring.webflux.base-path}, or empty
     * @param instanceName what other instances are to call this one
     */
    public Generations(
            String basePath,
            @Nullable FleetStore store,
            PlanServices services,
            Notices notices,
            Supplier<String> instanceName) {
        this.basePath = basePath;
        this.store = store;
        this.services = services;
        this.instanceName = instanceName;
        this.state = new EngineState(
                services.ticker, services.clock, store, services.stores().thresholds(), notices::fault);
        state.overrides().listen((override, fromAnotherInstance) -> {
            if (override.id().target() instanceof Target.PolicyName named) {
                policy(named.name()).ifPresent(policy -> apply(override, policy));
            }
        });
    }

    public Generation current() {
        return Objects.requireNonNull(current);
    }

    public EngineState state() {
        return state;
    }

    public PlanServices planServices() {
        return services;
    }

    /** The running generation's, then those of migrated routes. */
    private Stream<RateLimitEngine> engines() {
        return Stream.concat(Stream.ofNullable(current).map(Generation::engine), migrated.values().stream());
    }

    public List<ActivePolicy> policies() {
        return engines().flatMap(engine -> engine.policies().stream()).toList();
    }

    public Optional<ActivePolicy> policy(String name) {
        return engines().flatMap(engine -> engine.policy(name).stream()).findFirst();
    }

    /** Null unless Redis is in use. */
    public FleetStore.@Nullable Status storeStatus() {
        return store == null ? null : store.status();
    }

    /** Null unless Redis is in use. */
    public @Nullable Fleet fleet() {
        return store == null || store.status() == null ? null : store.fleet();
    }

    /** Eight hex digits that are the same in every instance with the same configuration. */
    public String digest() {
        return digest;
    }

    /** Why the latest reload was refused; null once one is accepted. */
    public @Nullable String reloadError() {
        return reloadError;
    }

    /** What the latest reload that was accepted has done to usage. */
    public List<String> reloadWarnings() {
        return reloadWarnings;
    }

    /** Null clears the reason, for a configuration that is again the one that runs. */
    public void reloadFailed(@Nullable String reason) {
        reloadError = reason;
    }

    /** If it throws, the running generation is as it was. */
    public synchronized void reload(Settings settings) {
        services.prepare(settings, state);
        if (store != null && settings.usesRedis()) {
            store.open(settings.redis(), new RemoteEventHandler(this));
        }
        if (settings.hasQuotaIn(Store.REDIS)) {
            services.stores()
                    .openShared(() -> Objects.requireNonNull(store).lastingUsage(state.sharedUsage(), services.clock));
        }
        Generation previous = current;
        QuotaChanges.requireSameUnits(
                previous == null ? Map.of() : previous.settings().quotas(), settings, services.stores()::quotasIn);
        Generation fresh = new Generation(settings, basePath, state, services.directoryFor(settings), previous);
        digest = SettingsInForce.digestOf(settings);
        services.stores().follow(settings, state);
        services.keepConsumersIn(
                store != null && store.status() != null
                        ? store.storedAnswers()
                        : services.stores().file(),
                settings);
        reloadWarnings = previous == null ? List.of() : QuotaChanges.between(previous.settings(), settings);
        reloadWarnings.forEach(LOG::warn);
        services.stores().jobs().follow(fresh.engine(), store != null && store.status() != null ? store.notes() : null);
        current = fresh;
        fresh.engine().policies().stream()
                .filter(policy -> previous == null
                        || previous.engine().policy(policy.name()).isEmpty())
                .forEach(this::applyOverrides);
        state.overrides().retainPolicies(name -> policy(name).isPresent());
        Fleet fleet = fleet();
        if (fleet != null) {
            String application = SettingsInForce.digestOf(settings.server() + " " + services.application);
            fleet.join(
                    state.overrides(),
                    () -> new Fleet.Self(
                            instanceName.get(),
                            application,
                            digest,
                            state.totals().byOutcome()));
        }
        reloadError = null;
        announce();
    }

    private void apply(OperatorOverride override, ActivePolicy policy) {
        Duration left = override.timeLeft(state.ticker().read());
        if (override.id().kind() == OperatorOverride.Kind.PIN) {
            policy.pin(override.details().factor(), left);
        } else {
            policy.suspend(left);
        }
    }

    /** For a policy that is new here, which the fleet may have pinned or suspended already. */
    private void applyOverrides(ActivePolicy policy) {
        state.overrides().ofPolicy(policy.name()).forEach(override -> apply(override, policy));
    }

    /** Runs a task now, and after each change of the policies or the routes, never on an event loop. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
        watcher.run();
    }

    private void announce() {
        for (Runnable watcher : watchers) {
            try {
                watcher.run();
            } catch (RuntimeException e) {
                // The change has been made, and must not be reported as refused.
                LOG.warn("A watcher of Headgate's configuration, such as its meters, failed", e);
            }
        }
    }

    /** Frees idle keys and overrides that are over, and tells the watchers of the state that requests have made. */
    public void sweep() {
        engines().forEach(RateLimitEngine::sweep);
        state.overrides().sweep();
        announce();
    }

    /** Lets go of all that belongs to routes and services that are gone. */
    public void retain(List<RouteFacts> routes) {
        current().retain(routes);
        migrated.keySet().retainAll(routes.stream().map(RouteFacts::id).collect(Collectors.toSet()));
        announce();
    }

    /** Whether the route's {@code RequestRateLimiter} has run on Headgate. */
    public boolean isMigrated(String route) {
        return migrated.containsKey(route);
    }

    /** The route's own engine, compiled anew if its policy has changed. */
    public RateLimitEngine migrated(String route, Policy policy) {
        int maxKeys = current().settings().policySet().maxKeys();
        RateLimitEngine known = migrated.get(route);
        if (known != null && runs(known, policy, maxKeys)) {
            return known;
        }
        RateLimitEngine compiled = migrated.compute(
                route,
                (id, old) -> old != null && runs(old, policy, maxKeys)
                        ? old
                        : RateLimitEngine.compile(PolicySet.of(policy).withMaxKeys(maxKeys), state, old));
        if (known == null) {
            compiled.policies().forEach(this::applyOverrides);
        }
        return compiled;
    }

    private static boolean runs(RateLimitEngine engine, Policy policy, int maxKeys) {
        return engine.policySet().maxKeys() == maxKeys
                && engine.policySet().policies().get(0).equals(policy);
    }

    @Override
    public void close() {
        services.close();
    }
}
