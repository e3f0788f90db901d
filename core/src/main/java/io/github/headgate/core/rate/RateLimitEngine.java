package io.github.headgate.core.rate;

import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.rate.CompiledRules;
import io.github.headgate.core.internal.rate.DeprecatedEvaluations;
import io.github.headgate.core.internal.rate.PolicyRules;
import io.github.headgate.core.internal.rate.RateChecker;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rate limits of one configuration, with the budgets of their keys. Safe for any number of threads.
 *
 * <p>The deprecated methods check a request apart from the rest of admission. They take policies by name, most specific
 * first, and one that is named twice counts once.
 */
@SuppressWarnings("deprecation")
public final class RateLimitEngine extends Facade<RateChecker> {

    private record NamedPolicy(String name, List<CompiledRule> rules, Terms terms, boolean isDryRun)
            implements PolicyRules {

        @Override
        public double factor() {
            return terms.factorFor(name);
        }
    }

    private final RateChecker checker;
    private final Ticker ticker;
    private final Set<Selector> reveal;
    private final Set<String> dryRuns;

    private RateLimitEngine(RateChecker checker, PolicySet set, Ticker ticker) {
        super(checker);
        this.checker = checker;
        this.ticker = ticker;
        this.reveal = set.reveal();
        this.dryRuns =
                set.policies().stream().filter(Policy::dryRun).map(Policy::name).collect(Collectors.toSet());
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
        CompiledRules rules = new CompiledRules(set, ticker, store, previous == null ? null : previous.checker.rules());
        return new RateLimitEngine(new RateChecker(rules, ticker, set.reveal(), store), set, ticker);
    }

    public boolean isEmpty() {
        return tables().findAny().isEmpty();
    }

    /** Forgets full buckets and gives their memory back. Checks do the same as needed; this serves idle rules. */
    public void sweep() {
        checker.rules().all().forEach(rule -> rule.tables().forEach(KeyTable::sweep));
    }

    /** The buckets held: a key counts once for each window. */
    public long liveKeys() {
        return tables().mapToLong(KeyTable::liveCells).sum();
    }

    /** The buckets that were dropped before they had refilled, to make room at {@code max-keys}. */
    public long evictions() {
        return tables().mapToLong(table -> table.counter.evictions()).sum();
    }

    /** One policy's budgets, for an operator to look at and reset. */
    public Budgets budgets(String policy) {
        return new Budgets(checker.rules().of(policy), ticker, reveal);
    }

    private Stream<KeyTable> tables() {
        return checker.rules().all().map(CompiledRule::table);
    }

    /** {@link #evaluate} with every quota as written. */
    @Deprecated
    public Evaluation check(List<String> policies, Caller caller) {
        return DeprecatedEvaluations.of(checker.spend(named(policies, Terms.PLAIN), caller, Terms.PLAIN::openGate));
    }

    /** Spends from every live budget of the request, or from none. It treats a shared store as unreachable. */
    @Deprecated
    public Evaluation evaluate(List<String> policies, Caller caller, Terms terms) {
        return DeprecatedEvaluations.of(checker.spend(named(policies, terms), caller, terms::openGate));
    }

    /** {@link #evaluate} for policies with rules in the shared store. The gate may have opened for a refused request. */
    @Deprecated
    public CompletionStage<Evaluation> evaluateShared(List<String> policies, Caller caller, Terms terms) {
        return checker.spendShared(named(policies, terms), caller, terms::openGate)
                .thenApply(DeprecatedEvaluations::of);
    }

    /** What an evaluation would find, as far as this instance knows, spending nothing and asking no gate. */
    @Deprecated
    public Evaluation peek(List<String> policies, Caller caller, Terms terms) {
        return DeprecatedEvaluations.of(checker.peek(named(policies, terms), caller));
    }

    /** Spends in the rules with a {@code charge} that covers the receipt, and returns the tightest of them. */
    @Deprecated
    public Evaluation.Admitted charge(List<String> policies, Caller caller, Terms terms, Receipt receipt) {
        return (Evaluation.Admitted) DeprecatedEvaluations.of(checker.charge(named(policies, terms), caller, receipt));
    }

    private List<NamedPolicy> named(List<String> names, Terms terms) {
        List<NamedPolicy> policies = new ArrayList<>(names.size());
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            List<CompiledRule> rules = checker.rules().of(name);
            if (!rules.isEmpty() && names.indexOf(name) == i) {
                policies.add(new NamedPolicy(name, rules, terms, dryRuns.contains(name) || terms.isSuspended(name)));
            }
        }
        return policies;
    }
}
