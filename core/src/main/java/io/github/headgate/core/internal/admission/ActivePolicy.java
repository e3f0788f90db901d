package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.adaptive.AdaptiveController;
import io.github.headgate.core.internal.adaptive.FactorState;
import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.InFlightOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.RuleIdentity;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.policy.StoredKeys;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.rate.ActiveRule;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.signal.Countdown;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.signal.ScopedStates;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.TopKeys;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.DepartureJudge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One policy of a running engine: its limits, what it has learned, and what an operator can do to it. */
public final class ActivePolicy {

    /** One item of {@code in-flight}, with what its keys start with. */
    public record InFlight(String name, InFlightOptions options) {

        public long placesFor(Caller caller) {
            return Math.max(1, Gcra.scaled(options.limit(), Boost.factorFor(caller, options.selectors())));
        }
    }

    /** A factor that an operator holds. */
    public record Pin(double factor, Duration left) {}

    final boolean hasConditions;

    /** The fields of the body that its conditions test. */
    final Set<String> testedFields;

    private final Policy options;
    private final EngineState shared;
    private final AdaptiveController factors;
    private final PolicyState state;
    private final Set<Selector> reveal;
    private final List<ActiveRule> rules;
    private final List<ActiveQuota> quotas;
    private final List<InFlight> inFlight;
    private final Set<Selector> resolvers;
    private final @Nullable ScopedStates<ConcurrencyLimiter> limiters;

    /** Tells which clients that leave are evidence for the adaptive factor; null without one. */
    private final @Nullable DepartureJudge departures;

    /** It takes over the state of the policy of this name before the reload, and brings that up to date. */
    ActivePolicy(
            Policy options,
            PolicySet set,
            EngineState shared,
            AdaptiveController factors,
            List<ActiveQuota> quotas,
            @Nullable ActivePolicy old) {
        this.options = options;
        this.shared = shared;
        this.factors = factors;
        this.quotas = quotas;
        this.reveal = set.reveal();
        this.hasConditions = !options.when().isEmpty() || !options.unless().isEmpty();
        this.testedFields = options.testedFields().collect(Collectors.toUnmodifiableSet());
        this.state = old == null ? new PolicyState(shared.ticker.read()) : old.state;
        this.rules = ActiveRule.compile(
                options, old == null ? List.of() : old.rules, set.maxKeys(), shared.ticker, shared.storeIfAny());
        this.inFlight = nameInFlightLimits(options);
        this.resolvers = options.selectors()
                .filter(selector -> selector.kind() == Selector.Kind.RESOLVER)
                .map(Selector::plain)
                .collect(Collectors.toUnmodifiableSet());
        this.departures = options.adaptive() == null ? null : state.departures();
        AdaptiveConcurrencyLimitOptions concurrency = options.concurrency();
        this.limiters = concurrency == null
                ? null
                : ScopedStates.continuing(
                        old == null ? null : old.limiters,
                        concurrency.scope(),
                        () -> new ConcurrencyLimiter(concurrency, shared.ticker),
                        limiter -> limiter.reconfigure(concurrency));
        if (concurrency != null && concurrency.limitsInstances()) {
            state.instances.values().forEach(instances -> instances.reconfigure(concurrency));
        } else {
            state.instances.clear();
        }
        if (old != null && isDryRun() && !old.options.equals(options)) {
            restartTrial();
        }
    }

    private static List<InFlight> nameInFlightLimits(Policy policy) {
        List<RuleIdentity> identities = new ArrayList<>();
        List<InFlight> named = new ArrayList<>();
        for (InFlightOptions limit : policy.inFlight()) {
            RuleIdentity identity = RuleIdentity.after(identities, policy.name(), limit.selectors(), null);
            identities.add(identity);
            named.add(new InFlight("in-flight:" + StoredKeys.nameOf(identity), limit));
        }
        return List.copyOf(named);
    }

    public String name() {
        return options.name();
    }

    public Policy options() {
        return options;
    }

    public PolicyState state() {
        return state;
    }

    public List<ActiveRule> rules() {
        return rules;
    }

    public List<ActiveQuota> quotas() {
        return quotas;
    }

    /** Its quotas, as a {@link QuotaCheck} takes them. */
    public Stream<QuotaCheck.Member> quotaMembers(boolean dryRun) {
        return quotas().stream().map(quota -> new QuotaCheck.Member(name(), quota, dryRun));
    }

    public List<InFlight> inFlight() {
        return inFlight;
    }

    /** The selectors whose values come from the application's {@code KeyResolver} beans. */
    public Set<Selector> resolvers() {
        return resolvers;
    }

    /** The keys of its rate limits. */
    public KeyInspector keys() {
        return new KeyInspector(rules, shared.ticker, reveal);
    }

    public Counts counts() {
        return new Counts(state.allowed.sum(), state.refusals(true), state.refusals(false), state.wouldReject.sum());
    }

    /** The keys of one of its in-flight limits. */
    public Places placesOf(InFlight limit) {
        return new Places(limit, shared.holds, limit.options.store() == Store.REDIS ? shared.store() : null, reveal);
    }

    /** As configured, or by an operator's override. */
    public boolean isDryRun() {
        Countdown override = state.dryRun;
        return options.dryRun() || (override != null && override.nanosLeft() > 0);
    }

    /** How much longer an operator has it run dry. */
    public Duration suspendedFor() {
        Countdown override = state.dryRun;
        return Duration.ofNanos(override == null ? 0 : override.nanosLeft());
    }

    /** Makes the policy a dry run for a while, across reloads; zero ends that. */
    public void suspend(Duration time) {
        boolean begins = !time.isZero() && !isDryRun();
        state.dryRun = countdown(time);
        if (begins) {
            restartTrial();
        }
    }

    /** Starts the figures of a dry run afresh, because it has just begun or its limits have changed. */
    private void restartTrial() {
        state.trial = new PolicyState.Trial(now(), state.allowed.sum(), state.wouldReject.sum());
        state.affected.forget(AffectedRequests.Effect.WOULD_REFUSE);
        for (ActiveRule rule : rules) {
            rule.table().busiest.clear();
            rule.table().wouldRefuse.clear();
        }
    }

    /** Holds the factor for a while, across reloads, whatever the upstream does or asks; zero time ends that. */
    public void pin(double factor, Duration time) {
        if (!(factor > 0 && Double.isFinite(factor))) {
            throw new IllegalArgumentException("A factor is finite and above 0");
        }
        state.pinned = new PolicyState.PinnedFactor(factor, countdown(time));
    }

    public @Nullable Pin pinInForce() {
        PolicyState.PinnedFactor pinned = state.pinned;
        long left = pinned == null ? 0 : pinned.time().nanosLeft();
        return pinned == null || left == 0 ? null : new Pin(pinned.factor(), Duration.ofNanos(left));
    }

    private Countdown countdown(Duration time) {
        Countdown countdown = new Countdown(shared.ticker);
        countdown.restart(time);
        return countdown;
    }

    public double factorFor(String service) {
        PolicyState.PinnedFactor pinned = state.pinned;
        if (pinned != null && pinned.time().nanosLeft() > 0) {
            return pinned.factor();
        }
        return departures == null ? 1 : factors.factorFor(name(), service);
    }

    /** By service, or under the empty name with {@code scope: policy}; none unless it is adaptive. */
    public Map<String, FactorState> factorStates() {
        return factors.states(name());
    }

    /** Heeds an upstream's wish for a pause, on this instance. */
    public void backOff(String service, Duration wait) {
        factors.backOff(name(), service, wait);
    }

    void announceBackoff(String service, Duration wait) {
        if (rules.stream().anyMatch(rule -> rule.shared() != null)) {
            Duration longest = Objects.requireNonNull(options.adaptive()).maxBackoff();
            shared.store().announceBackoff(name(), service, Collections.min(List.of(wait, longest)));
        }
    }

    boolean heeds(AdaptiveOptions.OriginSignal signal) {
        return options.adaptive() != null && options.adaptive().originSignals().contains(signal);
    }

    void recordOutcome(String service, Call call, Outcome outcome, long latencyNanos) {
        factors.recordOutcome(name(), service, outcome, latencyNanos);
        if (outcome == Outcome.SUCCESS) {
            Objects.requireNonNull(departures).onSuccess(call, latencyNanos, now());
        }
    }

    void recordDeparture(String service, Call call, long elapsedNanos) {
        if (Objects.requireNonNull(departures).isEvidence(call, elapsedNanos, now())) {
            factors.recordOutcome(name(), service, Outcome.ERROR, elapsedNanos);
        }
    }

    void recordLimited(String service) {
        if (departures != null) {
            factors.recordLimited(name(), service);
        }
    }

    /** Only for a policy with a concurrency limit. */
    public ConcurrencyLimiter limiterFor(String service) {
        return Objects.requireNonNull(limiters).of(service);
    }

    /** By service, or under the empty name with {@code scope: policy}. */
    public Map<String, LimiterSnapshot> limiterSnapshots() {
        return limiters == null ? Map.of() : limiters.view(ConcurrencyLimiter::snapshot);
    }

    /** The name of its limiters in telemetry. */
    public String limiterName() {
        AdaptiveConcurrencyLimitOptions concurrency = options.concurrency();
        return concurrency == null || concurrency.name() == null ? name() : concurrency.name();
    }

    InstanceLimiters instancesOf(String service) {
        InstanceLimiters known = state.instances.get(service);
        return known != null
                ? known
                : state.instances.computeIfAbsent(
                        service,
                        absent -> new InstanceLimiters(Objects.requireNonNull(options.concurrency()), shared.ticker));
    }

    /** By host and port; none unless the service's instances have limiters. */
    public Map<String, LimiterSnapshot> instanceSnapshots(String service) {
        InstanceLimiters instances = state.instances.get(service);
        return instances == null ? Map.of() : instances.snapshots();
    }

    void note(AffectedRequests.Effect effect, RequestView request) {
        if (!(request instanceof TopKeys.Unranked)) {
            AffectedRequests.Tally tally =
                    state.affected.of(effect, request.placement().service());
            long nanos = now();
            int weight = tally.count(nanos);
            if (weight > 0) {
                tally.rank(
                        request.clientName(), shared.calls.endpointOf(request).label(), weight, nanos);
            }
        }
    }

    /** On the ticker that the policy's state keeps time by. */
    public long now() {
        return shared.ticker.read();
    }

    /** Forgets idle keys, the instances that have gone, and refusals that are long past. */
    void sweep() {
        rules.forEach(rule -> rule.tables().forEach(KeyTable::sweep));
        state.affected.sweep(now());
        state.instances.values().forEach(InstanceLimiters::sweep);
        state.instances.values().removeIf(instances -> instances.size() == 0);
    }

    void retainServices(Predicate<String> alive) {
        if (limiters != null) {
            limiters.retainServices(alive);
        }
        state.requestsByService.keySet().removeIf(alive.negate());
    }
}
