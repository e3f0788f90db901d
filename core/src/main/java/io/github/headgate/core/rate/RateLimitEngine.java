package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a request fits the rate limits of its policies. Compiled once for each configuration generation, and
 * safe for any number of threads.
 *
 * <p>Policies are given by name, most specific first. One that is named twice counts once.
 */
public final class RateLimitEngine {

    private final RuleBook rules;
    private final Clerk clerk;
    private final Ticker ticker;
    private final Set<Selector> reveal;
    private final @Nullable RemoteStore store;

    private RateLimitEngine(RuleBook rules, Ticker ticker, Set<Selector> reveal, @Nullable RemoteStore store) {
        this.rules = rules;
        this.clerk = new Clerk(rules, ticker, reveal, store);
        this.ticker = ticker;
        this.reveal = reveal;
        this.store = store;
    }

    /** Rules that {@code previous} also has share their budgets with it, under the new quota from now on. */
    public static RateLimitEngine compile(PolicySet set, Ticker ticker, @Nullable RateLimitEngine previous) {
        return compile(set, ticker, null, previous);
    }

    /** As above, with the store that rules with {@code store: redis} need. */
    public static RateLimitEngine compile(
            PolicySet set, Ticker ticker, @Nullable RemoteStore store, @Nullable RateLimitEngine previous) {
        if (store == null && set.policies().stream().anyMatch(Policy::isShared)) {
            throw new IllegalArgumentException("A rule with store: redis needs a remote store");
        }
        Keys.initialize();
        return new RateLimitEngine(
                new RuleBook(set, ticker, store, previous == null ? null : previous.rules),
                ticker,
                set.reveal(),
                store);
    }

    public boolean isEmpty() {
        return rules.all().isEmpty();
    }

    /** {@link #evaluate} with every quota as written. */
    public Evaluation check(List<String> policies, Caller caller) {
        return evaluate(policies, caller, Terms.PLAIN);
    }

    /** Spends from every live budget of the request, or from none. It treats a shared store as out of reach. */
    public Evaluation evaluate(List<String> policies, Caller caller, Terms terms) {
        if (policies.size() == 1) {
            Rule[] met = rules.of(policies.get(0));
            if (met.length == 1 && met[0].isPlain() && !terms.isSuspended(met[0].policy())) {
                return clerk.spendAlone(met[0], caller, terms);
            }
        }
        try (Worksheet sheet = Worksheet.open()) {
            clerk.fill(sheet, policies, caller, terms, true);
            return clerk.spend(sheet, caller, terms);
        }
    }

    /** {@link #evaluate} for policies with rules in the shared store. The gate may have opened for a refused request. */
    public CompletionStage<Evaluation> evaluateShared(List<String> policies, Caller caller, Terms terms) {
        return new RemoteCheck(clerk, Objects.requireNonNull(store), policies, caller, terms, ticker.read()).run();
    }

    /** What an evaluation would find, as far as this instance knows, spending nothing and asking no gate. */
    public Evaluation peek(List<String> policies, Caller caller, Terms terms) {
        try (Worksheet sheet = Worksheet.open()) {
            clerk.fill(sheet, policies, caller, terms, isCutOff());
            return clerk.peek(sheet, terms);
        }
    }

    /** Spends in the rules with a {@code charge} that covers the receipt, and returns the tightest of them. */
    public Evaluation.Admitted charge(List<String> policies, Caller caller, Terms terms, Receipt receipt) {
        try (Worksheet sheet = Worksheet.open()) {
            return clerk.charge(sheet, policies, caller, terms, receipt, isCutOff());
        }
    }

    private boolean isCutOff() {
        return store != null && !store.isReachable();
    }

    /** Forgets full buckets and gives their memory back. Checks do the same as needed; this serves idle rules. */
    public void sweep() {
        rules.all().forEach(rule -> rule.table().sweep());
    }

    /** The cells held: a key counts once for each window. */
    public long liveKeys() {
        return rules.all().stream().mapToLong(rule -> rule.table().liveCells()).sum();
    }

    /** The cells that were dropped while still in debt, to make room at {@code max-keys}. */
    public long evictions() {
        return rules.all().stream()
                .mapToLong(rule -> rule.table().census.evictions())
                .sum();
    }

    /** One policy's budgets, for an operator to look at and reset. */
    public Budgets budgets(String policy) {
        return new Budgets(List.of(rules.of(policy)), ticker, reveal);
    }
}
