package io.github.headgate.core.admission;

import io.github.headgate.core.adaptive.AdaptiveController;
import io.github.headgate.core.concurrency.ConcurrencyLimiters;
import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.metering.OpenRequests;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.pipeline.CallDescriber;
import io.github.headgate.core.internal.pipeline.Pipeline;
import io.github.headgate.core.internal.pipeline.PolicySelector;
import io.github.headgate.core.internal.pipeline.PolicyState;
import io.github.headgate.core.internal.pipeline.Reservation;
import io.github.headgate.core.internal.pipeline.ResponseRules;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.internal.rate.RateChecker;
import io.github.headgate.core.internal.statistics.RequestTotals;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RateLimitEngine;
import io.github.headgate.core.rate.RemoteStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One configuration, compiled. It is immutable, and points at state that outlives it: budgets, factors, limits and
 * counts are handed to the next generation, so requests that still run on this one count there too.
 *
 * <p>The deprecated methods run single stages of the pipeline, which the gateway runs as a whole.
 */
@SuppressWarnings("deprecation")
public final class Generation extends Facade<Pipeline> {

    final RateLimitEngine engine;
    final AdaptiveController controller;
    final ConcurrencyLimiters limiters;
    final Ticker ticker;

    private final long number;
    private final PolicySet set;
    private final Pipeline pipeline;

    private Generation(
            long number,
            PolicySet set,
            Ticker ticker,
            Pipeline pipeline,
            RateLimitEngine engine,
            ActivePolicy.Engines engines) {
        super(pipeline);
        this.number = number;
        this.set = set;
        this.ticker = ticker;
        this.pipeline = pipeline;
        this.engine = engine;
        this.controller = engines.factors();
        this.limiters = engines.limiters();
    }

    public static Generation compile(PolicySet set, Ticker ticker, @Nullable Generation previous) {
        return compile(set, ticker, null, previous);
    }

    /** As above, with the store that rules with {@code store: redis} need. */
    public static Generation compile(
            PolicySet set, Ticker ticker, @Nullable RemoteStore store, @Nullable Generation previous) {
        // The engine comes first because it may refuse the set, and each of the three changes the state that it takes
        // over.
        RateLimitEngine engine = RateLimitEngine.compile(set, ticker, store, previous == null ? null : previous.engine);
        RateChecker rates = Facades.unwrap(engine);
        ActivePolicy.Engines engines = new ActivePolicy.Engines(
                rates.rules(),
                AdaptiveController.compile(set.policies(), ticker, previous == null ? null : previous.controller),
                ConcurrencyLimiters.compile(set.policies(), ticker, previous == null ? null : previous.limiters),
                store,
                ticker);
        Map<String, ActivePolicy> policies = new LinkedHashMap<>();
        for (Policy policy : set.policies()) {
            ActivePolicy old = previous == null ? null : previous.active().get(policy.name());
            policies.put(
                    policy.name(),
                    new ActivePolicy(policy, old == null ? new PolicyState(ticker.read()) : old.state(), engines));
        }
        Pipeline pipeline = new Pipeline(
                new PolicySelector(policies, set.attachments()),
                rates,
                previous == null ? new CallDescriber() : previous.pipeline.calls(),
                previous == null ? new OpenRequests(ticker) : previous.pipeline.open(),
                previous == null ? new OverrideTable(ticker) : previous.pipeline.overrides(),
                previous == null ? new RequestTotals() : previous.pipeline.totals(),
                ResponseRules.UNUSED);
        return new Generation(previous == null ? 1 : previous.number + 1, set, ticker, pipeline, engine, engines);
    }

    /** Starts at 1, and grows with each reload. */
    public long number() {
        return number;
    }

    public PolicySet policySet() {
        return set;
    }

    /** The policies that a request meets, most specific first and each once. Unknown names are left out. */
    public List<Attached> attachedTo(Placement placement) {
        Map<String, Attached> attached = new LinkedHashMap<>();
        pipeline.selector()
                .forEachAttachment(
                        placement,
                        null,
                        (policy, level) -> attached.putIfAbsent(policy.name(), new Attached(policy.options(), level)));
        return new ArrayList<>(attached.values());
    }

    /** An operator's view of one policy; empty for an unknown name. */
    public Optional<PolicyHandle> policy(String name) {
        return Optional.ofNullable(active().get(name)).map(policy -> new PolicyHandle(this, policy));
    }

    /** Every policy, as written. */
    public List<PolicyHandle> policies() {
        return active().values().stream()
                .map(policy -> new PolicyHandle(this, policy))
                .toList();
    }

    /** Gives back the memory of idle keys. It takes time in proportion to the keys, so keep it off request threads. */
    public void sweep() {
        engine.sweep();
        pipeline.overrides().sweep();
        active().values().forEach(ActivePolicy::sweep);
    }

    /** Drops the factors and limiters of services that no route leads to any more. */
    public void retainServices(Predicate<String> alive) {
        controller.retainServices(alive);
        limiters.retainServices(alive);
        active().values()
                .forEach(policy -> policy.state().requestsByService.keySet().removeIf(alive.negate()));
    }

    private Map<String, ActivePolicy> active() {
        return pipeline.selector().policies();
    }

    /** Narrows what {@link #attachedTo} found to the policies that apply. */
    @Deprecated
    public Selection select(List<Attached> attached, Request request) {
        List<ActivePolicy> policies = attached.stream()
                .map(each -> Objects.requireNonNull(active().get(each.policy().name())))
                .toList();
        return new Selection(pipeline.selector().select(policies, new RequestAdapter(request)));
    }

    /** Spends the request's budgets and takes its permits, or does neither. */
    @Deprecated
    @SuppressWarnings("FutureReturnValueIgnored") // Such a request cannot wait, so there is no future.
    public Decision admit(Selection selection, Request request) {
        Ticket ticket = selection.newTicket(pipeline, request);
        new Reservation(ticket).reserveLocally();
        return Decisions.of(ticket);
    }

    /** {@link #admit} for a selection that {@linkplain Selection#isShared is shared}. */
    @Deprecated
    public CompletionStage<Decision> admitShared(Selection selection, Request request) {
        Ticket ticket = selection.newTicket(pipeline, request);
        return new Reservation(ticket).reserveShared().thenApply(reserved -> Decisions.of(ticket));
    }

    /** Refuses a request that is over a rate limit; null, with nothing spent or counted, if it is not. */
    @Deprecated
    public Decision.@Nullable Limited screen(Selection selection, Request request) {
        Ticket ticket = selection.newTicket(pipeline, request);
        new Reservation(ticket).refuseIfOverLimit();
        return ticket.isRefused() ? (Decision.Limited) Decisions.of(ticket) : null;
    }
}
