package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.adaptive.AdaptiveController;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaStatistics;
import io.github.headgate.core.internal.usage.OverflowBudgets;
import io.github.headgate.core.internal.usage.UsageStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides every request under one configuration. Safe for any number of threads.
 *
 * <p>A request's policies give it a {@link Plan} of limits. Each {@link Round} claims those that are due, and refuses,
 * waits or takes. The {@link Ticket} keeps what was taken, and settles or undoes it as the request goes on.
 *
 * <p>It is immutable, and points at state that outlives it. Budgets, factors, limits and counts are handed to the
 * engine of the next configuration, so requests that still run on this one count there too.
 */
public final class RateLimitEngine {

    final Planner planner;

    private final PolicySet set;
    private final EngineState state;
    private final AdaptiveController controller;
    private final Map<String, ActivePolicy> policies = new LinkedHashMap<>();
    private final Map<String, QuotaStatistics> quotaStatistics = new TreeMap<>();

    /** What a ticket has until its own plan is known. */
    private final Plan noPlan;

    private RateLimitEngine(PolicySet set, EngineState state, @Nullable RateLimitEngine previous) {
        // Before anything else, since the rest changes state that the previous engine is using.
        if (state.storeIfAny() == null && set.policies().stream().anyMatch(Policy::isShared)) {
            throw new IllegalArgumentException("A limit has store: redis, but there is no shared store");
        }
        this.set = set;
        this.state = state;
        this.controller =
                AdaptiveController.compile(set.policies(), state.ticker, previous == null ? null : previous.controller);
        for (Policy policy : set.policies()) {
            List<ActiveQuota> quotas = policy.quotas().stream()
                    .filter(QuotaOptions::hasLimit)
                    .map(quota -> activate(quota, previous))
                    .toList();
            ActivePolicy old = previous == null ? null : previous.policies.get(policy.name());
            policies.put(policy.name(), new ActivePolicy(policy, set, state, controller, quotas, old));
        }
        this.planner = new Planner(this, policies, set.attachments());
        this.noPlan = new Plan(this, Placement.UNROUTED, List.of(), Plan.Extent.ALL, null);
    }

    /** Takes over what {@code previous}, which must have the same state, has counted and learned. */
    public static RateLimitEngine compile(PolicySet set, EngineState state, @Nullable RateLimitEngine previous) {
        RateLimitEngine engine = new RateLimitEngine(set, state, previous);
        state.limitKeysTo(set.maxKeys());
        return engine;
    }

    private ActiveQuota activate(QuotaOptions quota, @Nullable RateLimitEngine previous) {
        QuotaStatistics statistics = quotaStatistics.computeIfAbsent(
                quota.name(),
                name -> previous == null
                        ? new QuotaStatistics()
                        : previous.quotaStatistics.getOrDefault(name, new QuotaStatistics()));
        UsageStore store = quota.store() == Store.REDIS ? state.sharedUsage() : state.localUsage;
        OverflowBudgets overflow = quota.store() == Store.REDIS ? state.sharedOverflow : state.localOverflow;
        return new ActiveQuota(quota, store, overflow, statistics, state.clock, set.reveal());
    }

    /** Starts the decision. Unless {@link Duties#end} is false, the ticket must be ended however the request ends. */
    public Ticket admit(RequestView request) {
        return begin(new Ticket(Ticket.Mode.DECIDE, noPlan, request), null);
    }

    /** What would become of a request now. It spends and counts nothing, and waits only for answers. */
    public Ticket forecast(RequestView request) {
        return begin(new Ticket(Ticket.Mode.FORECAST, noPlan, request), null);
    }

    /** Refuses a request that is over a rate limit as an anonymous one. Otherwise nothing is spent or counted. */
    public Ticket screen(RequestView request) {
        return begin(new Ticket(Ticket.Mode.SCREEN, noPlan, request), null);
    }

    /** What {@link #screen} would do. It counts nothing. */
    public Ticket forecastScreen(RequestView request) {
        Ticket ticket = new Ticket(Ticket.Mode.SCREEN, noPlan, request);
        ticket.counted = true;
        return begin(ticket, null);
    }

    /** Decides an admitted request again, for the route that it is forwarded to. It pays no limit twice. */
    public void readmit(Ticket ticket, RequestView request) {
        synchronized (ticket) {
            if (!ticket.isEnded()) {
                ticket.forward(request);
                begin(ticket, ticket.plan);
            }
        }
    }

    private Ticket begin(Ticket ticket, @Nullable Plan previous) {
        try {
            Admission.begin(ticket, this, previous);
            return ticket;
        } catch (RuntimeException | LinkageError fault) {
            ticket.abandon(fault);
            throw fault;
        }
    }

    /**
     * Decides a request by the global policies alone, for a filter that runs after admission and finds its own key.
     * No ban applies, and the instance's totals do not count the request again.
     */
    public Ticket admitByKey(RequestView request) {
        return begin(new Ticket(Ticket.Mode.BY_KEY, noPlan, request), null);
    }

    /**
     * Takes the permits of the instance that a load balancer has picked, in place of those of an earlier try. The
     * ticket then has a new decision, or {@linkplain Ticket#wantsOtherInstance wants another instance}.
     *
     * @param picks how often the balancer has picked for this try; {@link Integer#MAX_VALUE} if it cannot again
     */
    public static void admitToInstance(Ticket ticket, String instance, int picks) {
        synchronized (ticket) {
            if (ticket.isEnded()) {
                return;
            }
            ticket.tryInstance();
            List<Limit> limits = new ArrayList<>(1);
            for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
                if (claim instanceof PermitClaim own
                        && own.leavesItToInstances
                        && claim.round.request.equals(ticket.request())) {
                    limits.add(own.permitLimit.atInstance(ticket.plan.placement.service(), instance, picks));
                }
            }
            new Round(ticket, ticket.request(), ticket.plan, Round.Phase.INSTANCE, null)
                    .run(limits.toArray(Limit[]::new));
        }
    }

    /** The policies that are attached where a request stands, each at its most specific level and in that order. */
    public Map<ActivePolicy, Level> attachedTo(Placement placement) {
        return planner.levelsOf(placement, List.of());
    }

    /** The same with those of its consumer, once that is known. */
    public Map<ActivePolicy, Level> attachedTo(RequestView request) {
        return planner.levelsOf(request.placement(), planner.consumerPoliciesOf(request));
    }

    /** Those of them that apply, most specific first. */
    public List<AppliedPolicy> select(RequestView request) {
        return planner.planOf(planner.attachedTo(request.placement(), planner.consumerPoliciesOf(request)), request)
                .policies;
    }

    public PolicySet policySet() {
        return set;
    }

    public EngineState state() {
        return state;
    }

    /** In the order written. */
    public Collection<ActivePolicy> policies() {
        return Collections.unmodifiableCollection(policies.values());
    }

    public Optional<ActivePolicy> policy(String name) {
        return Optional.ofNullable(policies.get(name));
    }

    /** By quota name. */
    public Map<String, QuotaStatistics> quotaStatistics() {
        return Collections.unmodifiableMap(quotaStatistics);
    }

    /** Gives back the memory of idle keys. It takes time in proportion to the keys, so keep it off request threads. */
    public void sweep() {
        policies.values().forEach(ActivePolicy::sweep);
    }

    /** Drops the factors and limiters of services that no route leads to any more. */
    public void retainServices(Predicate<String> alive) {
        controller.retainServices(alive);
        policies.values().forEach(policy -> policy.retainServices(alive));
    }
}
