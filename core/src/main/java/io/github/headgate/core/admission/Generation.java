package io.github.headgate.core.admission;

import io.github.headgate.core.adaptive.AdaptiveController;
import io.github.headgate.core.concurrency.ConcurrencyLimiters;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Attachments;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RateLimitEngine;
import io.github.headgate.core.rate.RemoteStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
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
 */
public final class Generation {

    private final long number;
    private final PolicySet set;
    private final Map<String, ActivePolicy> policies = new LinkedHashMap<>();
    private final AdaptiveController controller;
    private final ConcurrencyLimiters limiters;
    private final RateLimitEngine engine;
    private final @Nullable RemoteStore store;

    private Generation(PolicySet set, Ticker ticker, @Nullable RemoteStore store, @Nullable Generation previous) {
        this.number = previous == null ? 1 : previous.number + 1;
        this.set = set;
        this.store = store;
        for (Policy policy : set.policies()) {
            ActivePolicy old = previous == null ? null : previous.policies.get(policy.name());
            policies.put(policy.name(), new ActivePolicy(policy, old == null ? new Ledger(ticker) : old.ledger()));
        }
        // First, because it may refuse the set, and each of these changes the state that it takes over.
        this.engine = RateLimitEngine.compile(set, ticker, store, previous == null ? null : previous.engine);
        this.controller =
                AdaptiveController.compile(set.policies(), ticker, previous == null ? null : previous.controller);
        this.limiters =
                ConcurrencyLimiters.compile(set.policies(), ticker, previous == null ? null : previous.limiters);
    }

    public static Generation compile(PolicySet set, Ticker ticker, @Nullable Generation previous) {
        return compile(set, ticker, null, previous);
    }

    /** As above, with the store that rules with {@code store: redis} need. */
    public static Generation compile(
            PolicySet set, Ticker ticker, @Nullable RemoteStore store, @Nullable Generation previous) {
        return new Generation(set, ticker, store, previous);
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
        Attachments attachments = set.attachments();
        List<Attached> attached = new ArrayList<>();
        if (placement.consumer() != null) {
            attach(attached, attachments.consumers().get(placement.consumer()), Level.CONSUMER);
        }
        attach(attached, attachments.routes().get(placement.route()), Level.ROUTE);
        attach(attached, placement.routePolicies(), Level.ROUTE);
        attach(attached, attachments.services().get(placement.service()), Level.SERVICE);
        for (String listener : placement.listeners()) {
            attach(attached, attachments.listeners().get(listener), Level.LISTENER);
        }
        attach(attached, attachments.global(), Level.GLOBAL);
        return attached;
    }

    private void attach(List<Attached> attached, @Nullable List<String> names, Level level) {
        for (int i = 0; names != null && i < names.size(); i++) {
            ActivePolicy active = policies.get(names.get(i));
            if (active != null && !contains(attached, active.policy().name())) {
                attached.add(new Attached(active.policy(), level));
            }
        }
    }

    private static boolean contains(List<Attached> attached, String policy) {
        for (Attached earlier : attached) {
            if (earlier.policy().name().equals(policy)) {
                return true;
            }
        }
        return false;
    }

    /** Narrows what {@link #attachedTo} found to the policies that apply. */
    public Selection select(List<Attached> attached, Request request) {
        List<ActivePolicy> active = new ArrayList<>(attached.size());
        for (Attached each : attached) {
            active.add(Objects.requireNonNull(policies.get(each.policy().name())));
        }
        return new Selection(active, request);
    }

    /** Spends the request's budgets and takes its permits, or does neither. */
    public Decision admit(Selection selection, Request request) {
        return new Admission(this, selection, request).decide();
    }

    /** {@link #admit} for a selection that {@linkplain Selection#isShared is shared}. */
    public CompletionStage<Decision> admitShared(Selection selection, Request request) {
        return new Admission(this, selection, request).decideShared();
    }

    /** Refuses a request that is over a rate limit; null, with nothing spent or counted, if it is not. */
    public Decision.@Nullable Limited screen(Selection selection, Request request) {
        return new Admission(this, selection, request).screen();
    }

    /** An operator's view of one policy; empty for an unknown name. */
    public Optional<PolicyHandle> policy(String name) {
        return Optional.ofNullable(policies.get(name)).map(active -> new PolicyHandle(this, active));
    }

    /** Every policy, as written. */
    public List<PolicyHandle> policies() {
        return policies.values().stream()
                .map(active -> new PolicyHandle(this, active))
                .toList();
    }

    /** Gives back the memory of idle keys. It takes time in proportion to the keys, so keep it off request threads. */
    public void sweep() {
        engine.sweep();
    }

    /** Drops the factors and limiters of services that no route leads to any more. */
    public void retainServices(Predicate<String> alive) {
        controller.retainServices(alive);
        limiters.retainServices(alive);
    }

    /** Backs off here and, for a policy with shared rules, in the rest of the fleet. */
    void backOff(Policy policy, String service, Duration wait) {
        controller.backOff(policy.name(), service, wait);
        AdaptiveOptions options = policy.adaptive();
        if (store != null && options != null && policy.isShared()) {
            store.announceBackoff(policy.name(), service, Collections.min(List.of(wait, options.maxBackoff())));
        }
    }

    double factorFor(Policy policy, Ledger ledger, String service) {
        if (ledger.pin.nanosLeft() > 0) {
            return ledger.pinnedFactor;
        }
        return policy.adaptive() == null ? 1 : controller.factorFor(policy.name(), service);
    }

    RateLimitEngine engine() {
        return engine;
    }

    AdaptiveController controller() {
        return controller;
    }

    ConcurrencyLimiters limiters() {
        return limiters;
    }
}
