package io.github.headgate.core.rate;

import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.override.Refill;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.rate.KeyInspector;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * An operator's view of one policy's keys. No call spends anything or takes time that grows with the keys held. Those
 * that name keys wait for the shared store, if the policy uses it, so keep them off request threads.
 */
public final class Budgets extends Facade<KeyInspector> {

    private final List<CompiledRule> rules;

    Budgets(List<CompiledRule> rules, Ticker ticker, Set<Selector> reveal) {
        super(new KeyInspector(rules, ticker, reveal));
        this.rules = rules;
    }

    /** Every window of every rule, as written. */
    public List<Quota> quotas() {
        return rules.stream().flatMap(rule -> rule.quotas().stream()).toList();
    }

    public long liveKeys() {
        return sum(KeyTable::liveCells);
    }

    public long evictions() {
        return sum(table -> table.counter.evictions());
    }

    /** The requests that were served without being remembered, because the rule was full of throttled keys. */
    public long untracked() {
        return sum(table -> table.counter.untracked());
    }

    private long sum(ToLongFunction<KeyTable> count) {
        return rules.stream().map(CompiledRule::table).mapToLong(count).sum();
    }

    /** Each rule's busiest and most refused keys of the last 15 minutes, the most refused first. */
    public List<KeyStanding> sample(double factor) {
        return standings(Facades.unwrap(this).sample(service -> factor));
    }

    /** The caller's key in each rule. */
    public List<KeyStanding> of(Caller caller, double factor) {
        return standings(Facades.unwrap(this).of(caller, factor));
    }

    /** Refills the caller's key in each rule that has selectors, and returns how many were held. */
    public int reset(Caller caller) {
        return reset(Facades.unwrap(this).refillsOf(caller, selectors -> !selectors.isEmpty()));
    }

    /** Refills the keys that {@link #sample} shows under this name, and returns how many were held. */
    public int reset(String name) {
        return reset(Facades.unwrap(this).refillsOf(name));
    }

    private static int reset(List<Refill> keys) {
        return keys.stream().mapToInt(key -> key.reset() ? 1 : 0).sum();
    }

    /** Drops what this instance believes about the shared keys, so that each is asked of the store again. */
    public void dropMirrors() {
        rules.stream()
                .filter(rule -> rule.remote() != null)
                .forEach(rule -> rule.table().clear());
    }

    private static List<KeyStanding> standings(List<KeyInspector.Report> reports) {
        return reports.stream().map(KeyInspector.Report::standing).toList();
    }
}
