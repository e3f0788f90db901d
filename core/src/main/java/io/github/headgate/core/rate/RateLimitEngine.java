package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a request fits the rate limits of its policies. Compiled once for each configuration generation, and
 * safe for any number of threads.
 *
 * <p>Policies are given by name, most specific first. One that is named twice counts once.
 */
public final class RateLimitEngine {

    private final RuleBook rules;
    private final Check check;
    private final Ticker ticker;
    private final Set<Selector> reveal;

    private RateLimitEngine(RuleBook rules, Ticker ticker, Set<Selector> reveal) {
        this.rules = rules;
        this.check = new Check(rules);
        this.ticker = ticker;
        this.reveal = reveal;
    }

    /** Rules that {@code previous} also has share their budgets with it, under the new quota from now on. */
    public static RateLimitEngine compile(PolicySet set, Ticker ticker, @Nullable RateLimitEngine previous) {
        Keys.initialize();
        return new RateLimitEngine(
                new RuleBook(set, ticker, previous == null ? null : previous.rules), ticker, set.reveal());
    }

    public boolean isEmpty() {
        return rules.all().isEmpty();
    }

    /** {@link #evaluate} with every quota as written. */
    public Evaluation check(List<String> policies, Caller caller) {
        return evaluate(policies, caller, Terms.PLAIN);
    }

    /** Spends from every live budget of the request, or from none. */
    public Evaluation evaluate(List<String> policies, Caller caller, Terms terms) {
        return test(policies, caller, terms, Check.Mode.SPEND);
    }

    /** What {@link #evaluate} would find, spending nothing and asking no gate. */
    public Evaluation peek(List<String> policies, Caller caller, Terms terms) {
        return test(policies, caller, terms, Check.Mode.PEEK);
    }

    private Evaluation test(List<String> policies, Caller caller, Terms terms, Check.Mode mode) {
        try (Worksheet sheet = Worksheet.open()) {
            for (int i = 0; i < policies.size(); i++) {
                for (Rule rule : rules.of(policies.get(i))) {
                    enter(
                            sheet,
                            rule,
                            caller,
                            terms,
                            rule.options().charge() == null ? rule.options().cost() : 0);
                }
            }
            if (sheet.size() == 0) {
                boolean open = mode == Check.Mode.PEEK || terms.openGate(List.of());
                return open ? Evaluation.Admitted.UNLIMITED : new Evaluation.GateClosed(List.of());
            }
            long nanos = ticker.read();
            Evaluation evaluation = check.run(sheet, mode, terms, Gcra.toTicks(nanos));
            if (mode == Check.Mode.SPEND) {
                rank(sheet, caller, nanos);
            }
            return evaluation;
        }
    }

    /** Spends in the rules with a {@code charge} that covers the receipt, and returns the tightest of them. */
    public Evaluation.Admitted charge(List<String> policies, Caller caller, Terms terms, Receipt receipt) {
        try (Worksheet sheet = Worksheet.open()) {
            for (String policy : policies) {
                for (Rule rule : rules.of(policy)) {
                    Charge charge = rule.options().charge();
                    if (charge != null && charge.covers(receipt.status())) {
                        OptionalLong reported = charge.costHeader() == null
                                ? OptionalLong.empty()
                                : receipt.amountIn(charge.costHeader());
                        enter(
                                sheet,
                                rule,
                                caller,
                                terms,
                                reported.orElse(rule.options().cost()));
                    }
                }
            }
            return sheet.size() == 0
                    ? Evaluation.Admitted.UNLIMITED
                    : (Evaluation.Admitted) check.run(sheet, Check.Mode.CHARGE, terms, Gcra.now(ticker));
        }
    }

    private static void enter(Worksheet sheet, Rule rule, Caller caller, Terms terms, long amount) {
        long key = Keys.fingerprint(rule.options().selectors(), caller);
        sheet.add(rule, key, terms.factorFor(rule.policy()), rule.dryRun() || terms.isSuspended(rule.policy()), amount);
    }

    private void rank(Worksheet sheet, Caller caller, long nanos) {
        for (int i = 0; i < sheet.size(); i++) {
            Worksheet.Line line = sheet.inPrecedence(i);
            Rule rule = rules.at(line.rule);
            rank(rule.table().busiest, rule, line.key, caller, nanos);
            if (line.refuses) {
                rank(rule.table().mostRefused, rule, line.key, caller, nanos);
            }
        }
    }

    private void rank(KeyRanking ranking, Rule rule, long key, Caller caller, long nanos) {
        int weight = ranking.weigh(nanos);
        if (weight > 0 && !ranking.count(key, weight, nanos)) {
            ranking.enter(key, Keys.name(rule.options().selectors(), caller, reveal), weight, nanos);
        }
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
