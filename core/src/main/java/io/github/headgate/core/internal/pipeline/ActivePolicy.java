package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.adaptive.AdaptiveController;
import io.github.headgate.core.concurrency.ConcurrencyLimiters;
import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.hold.InFlightOptions;
import io.github.headgate.core.internal.hold.SharedHolds;
import io.github.headgate.core.internal.policy.InFlightAndWaits;
import io.github.headgate.core.internal.policy.StagedPolicy;
import io.github.headgate.core.internal.policy.WaitAndSteerOptions;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaOptions;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.rate.CompiledRules;
import io.github.headgate.core.internal.remote.StoreExtensions;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.internal.table.TopKeys;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.DepartureJudge;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Conditions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Scope;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.core.signal.Countdown;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One policy of the running configuration: its limits, its state, and what it needs to know of a request. */
public final class ActivePolicy {

    final String name;
    final PolicyState state;
    final List<CompiledRule> rules;
    final Set<String> replaces;
    final @Nullable Priority priority;
    final @Nullable AdaptiveOptions adaptive;
    final @Nullable AdaptiveConcurrencyLimitOptions concurrency;
    final boolean usesSharedStore;

    /** This and the next five are final once the policy takes requests. */
    List<ActiveQuota> quotas = List.of();

    boolean requiresConsumer;
    boolean chargesAfterwards;
    boolean needsConsumer;

    /** Null if one check of a request's headers is all that the policy needs. */
    @Nullable
    StagedPolicy staged;

    /** The selectors whose values come from the application's {@code KeyResolver} beans. */
    Set<Selector> resolvers;

    private final Policy options;
    private final boolean dryRun;
    private final Engines engines;

    /** Tells which clients that leave are evidence for the adaptive factor; null without one. */
    private final @Nullable DepartureJudge departures;

    private volatile WaitAndSteerOptions waitAndSteer = WaitAndSteerOptions.DEFAULTS;

    /** What holds the budgets, factors and limiters of all policies of one configuration. */
    public record Engines(
            CompiledRules rules,
            AdaptiveController factors,
            ConcurrencyLimiters limiters,
            @Nullable RemoteStore store,
            Ticker ticker) {}

    public ActivePolicy(Policy options, PolicyState state, Engines engines) {
        this.options = options;
        this.state = state;
        this.engines = engines;
        this.name = options.name();
        this.dryRun = options.dryRun();
        this.rules = engines.rules().of(name);
        this.replaces = options.replaces();
        this.priority = options.priority();
        this.adaptive = options.adaptive();
        this.concurrency = options.concurrency();
        this.departures = adaptive == null ? null : state.departures();
        this.usesSharedStore = options.isShared();
        this.chargesAfterwards = options.charges();
        this.needsConsumer = needsConsumer(options);
        this.resolvers = resolversOf(options).collect(Collectors.toUnmodifiableSet());
    }

    public static boolean needsConsumer(Policy policy) {
        return testConsumer(policy.when())
                || testConsumer(policy.unless())
                || selectorsOf(policy).anyMatch(ActivePolicy::needsConsumer);
    }

    private static boolean needsConsumer(Selector selector) {
        return selector.kind() == Selector.Kind.CREDENTIAL || selector.kind() == Selector.Kind.CLAIM;
    }

    private static boolean testConsumer(Conditions conditions) {
        return !conditions.consumers().isEmpty()
                || !conditions.authorities().isEmpty()
                || !conditions.claims().isEmpty()
                || conditions.authenticated() != null;
    }

    public static Stream<Selector> resolversOf(Policy policy) {
        return selectorsOf(policy).filter(selector -> selector.kind() == Selector.Kind.RESOLVER);
    }

    private static Stream<Selector> selectorsOf(Policy policy) {
        return Stream.concat(
                policy.rateLimits().stream()
                        .flatMap(rule -> rule.selectors().stream().map(ExtendedSelectors::plain)),
                Stream.ofNullable(policy.concurrency()).flatMap(limit -> limit.fairShare().stream()));
    }

    public String name() {
        return name;
    }

    public Policy options() {
        return options;
    }

    public PolicyState state() {
        return state;
    }

    /** As configured, or by an operator's override. */
    public boolean isDryRun() {
        Countdown override = state.dryRun;
        return dryRun || (override != null && override.nanosLeft() > 0);
    }

    public double factorFor(String service) {
        PolicyState.PinnedFactor pinned = state.pinned;
        if (pinned != null && pinned.time().nanosLeft() > 0) {
            return pinned.factor();
        }
        return adaptive == null ? 1 : engines.factors().factorFor(name, service);
    }

    /** Set once, before the policy takes requests. The released way of compiling a policy cannot carry these. */
    public void configure(WaitAndSteerOptions added) {
        waitAndSteer = added;
        if (concurrency != null && limitsInstances()) {
            state.instances.values().forEach(instances -> instances.reconfigure(concurrency));
        } else {
            state.instances.clear();
        }
    }

    /** As {@link #configure(WaitAndSteerOptions)}, for {@code quotas}, {@code require-consumer}, {@code in-flight} and the rules' {@code max-wait}. */
    public void configure(List<ActiveQuota> added, boolean requireConsumer, InFlightAndWaits more) {
        List<Selector> selectors = Stream.concat(
                        added.stream().map(quota -> quota.options().selectors()),
                        more.inFlight().stream().map(InFlightOptions::selectors))
                .flatMap(List::stream)
                .map(ExtendedSelectors::plain)
                .toList();
        StagedPolicy stages = new StagedPolicy(
                name,
                rules,
                added,
                more,
                Stream.concat(selectorsOf(options), selectors.stream()).toList());
        staged = stages.isNeeded() ? stages : null;
        quotas = added;
        requiresConsumer = requireConsumer;
        chargesAfterwards |= added.stream().anyMatch(quota -> quota.options().charge() != null);
        needsConsumer |= requireConsumer || selectors.stream().anyMatch(ActivePolicy::needsConsumer);
        resolvers = Stream.concat(resolvers.stream(), selectors.stream())
                .filter(selector -> selector.kind() == Selector.Kind.RESOLVER)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** The selectors of each rate limit, quota and in-flight limit. */
    public List<List<Selector>> keySelectors() {
        return ofEachLimit(RateRule::selectors, QuotaOptions::selectors, InFlightOptions::selectors);
    }

    /** Where each of those is counted. */
    public List<Store> stores() {
        return ofEachLimit(RateRule::store, QuotaOptions::store, InFlightOptions::store);
    }

    private <T> List<T> ofEachLimit(
            Function<RateRule, T> ofRule, Function<QuotaOptions, T> ofQuota, Function<InFlightOptions, T> ofInFlight) {
        return Stream.of(
                        options.rateLimits().stream().map(ofRule),
                        quotas.stream().map(ActiveQuota::options).map(ofQuota),
                        Stream.ofNullable(staged)
                                .flatMap(stages -> stages.options.inFlight().stream())
                                .map(ofInFlight))
                .flatMap(Function.identity())
                .toList();
    }

    public List<ActiveQuota> quotas() {
        return quotas;
    }

    public @Nullable StagedPolicy staged() {
        return staged;
    }

    boolean meters() {
        return staged != null && staged.meters;
    }

    /** An unrouted request reaches no model, so its prompt is of no interest. */
    boolean readsBodyOf(RequestView request) {
        return staged != null
                && (!staged.bodyFields.isEmpty()
                        || (staged.countsTokens && !request.placement().route().isEmpty()));
    }

    long maxWaitNanos(CompiledRule rule) {
        return staged == null ? 0 : staged.maxWaitNanos(rule);
    }

    @Nullable
    SharedHolds sharedHolds() {
        StoreExtensions own = StoreExtensions.of(engines.store());
        return own == null ? null : own.holds();
    }

    public boolean requiresConsumer() {
        return requiresConsumer;
    }

    public Set<Selector> resolvers() {
        return resolvers;
    }

    public WaitAndSteerOptions waitAndSteer() {
        return waitAndSteer;
    }

    /** Whether each instance of a load-balanced service gets a limiter, so that a sick one limits only itself. */
    boolean limitsInstances() {
        return concurrency != null
                && concurrency.scope() == Scope.SERVICE
                && (concurrency.algorithm() == AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY
                        || waitAndSteer.steer());
    }

    InstanceLimiters instancesOf(String service) {
        InstanceLimiters known = state.instances.get(service);
        return known != null
                ? known
                : state.instances.computeIfAbsent(
                        service, absent -> new InstanceLimiters(Objects.requireNonNull(concurrency), engines.ticker()));
    }

    /** By host and port; none unless the service's instances have limiters. */
    public Map<String, LimiterSnapshot> instanceSnapshots(String service) {
        InstanceLimiters instances = state.instances.get(service);
        return instances == null ? Map.of() : instances.snapshots();
    }

    /** Forgets the instances, and so the services, that have gone, and refusals that are long past. */
    public void sweep() {
        state.affected.sweep(now());
        state.instances.values().forEach(InstanceLimiters::sweep);
        state.instances.values().removeIf(instances -> instances.size() == 0);
    }

    public ConcurrencyLimiter limiterFor(String service) {
        return Facades.unwrap(Objects.requireNonNull(engines.limiters().limiterFor(name, service)));
    }

    void recordOutcome(String service, @Nullable Call call, Outcome outcome, long latencyNanos) {
        if (departures != null) {
            engines.factors().recordOutcome(name, service, outcome, latencyNanos);
            if (call != null && outcome == Outcome.SUCCESS) {
                departures.onSuccess(call, latencyNanos, engines.ticker().read());
            }
        }
    }

    void recordDeparture(String service, Call call, long elapsedNanos) {
        if (departures != null
                && departures.isEvidence(call, elapsedNanos, engines.ticker().read())) {
            engines.factors().recordOutcome(name, service, Outcome.ERROR, elapsedNanos);
        }
    }

    /** {@code place} is the policy's among those that refuse, or -1. Only the first, which is named to the client, counts it. */
    void count(Ticket ticket, int place, boolean wouldReject, String service) {
        Ticket.State result = ticket.state();
        if (concurrency != null) {
            state.requestsTo(service).increment();
        }
        if (wouldReject) {
            state.wouldReject.increment();
            note(AffectedRequests.Effect.WOULD_REFUSE, ticket);
        } else if (result == Ticket.State.ADMITTED) {
            state.allowed.increment();
        } else if (place == 0) {
            (result.blamesClient() ? state.limited : state.shed).increment();
            AffectedRequests.Effect notBlamed =
                    result == Ticket.State.SHED ? AffectedRequests.Effect.SHED : AffectedRequests.Effect.UNAVAILABLE;
            note(result.blamesClient() ? AffectedRequests.Effect.LIMITED : notBlamed, ticket);
        }
        if (result == Ticket.State.LIMITED && place >= 0 && adaptive != null) {
            engines.factors().recordLimited(name, service);
        }
    }

    void note(AffectedRequests.Effect effect, Ticket ticket) {
        RequestView request = ticket.request();
        if (request instanceof TopKeys.Unranked) {
            return;
        }
        state.affected.note(
                new AffectedRequests.Group(effect, request.placement().service()),
                request::clientName,
                () -> ticket.pipeline.calls().endpointOf(request).label(),
                engines.ticker().read());
    }

    /** Starts the figures of a dry run afresh, because it has just begun or its limits have changed. */
    public void restartTrial() {
        state.trial = new PolicyState.Trial(now(), state.allowed.sum(), state.wouldReject.sum());
        state.affected.forget(AffectedRequests.Effect.WOULD_REFUSE);
        for (CompiledRule rule : rules) {
            rule.table().busiest.clear();
            rule.table().wouldRefuse.clear();
        }
    }

    /** On the ticker that the policy's state keeps time by. */
    public long now() {
        return engines.ticker().read();
    }

    boolean heeds(AdaptiveOptions.OriginSignal signal) {
        return adaptive != null && adaptive.originSignals().contains(signal);
    }

    /** Backs off here and, for a policy with shared rules, in the rest of the fleet. */
    void backOff(String service, Duration wait) {
        engines.factors().backOff(name, service, wait);
        RemoteStore store = engines.store();
        if (store != null && adaptive != null && usesSharedStore) {
            store.announceBackoff(name, service, Collections.min(List.of(wait, adaptive.maxBackoff())));
        }
    }
}
