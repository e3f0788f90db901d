package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** An operator's view of one policy's keys. No call spends anything or takes time that grows with the keys held. */
public final class Budgets {

    private final List<Rule> rules;
    private final Ticker ticker;
    private final Set<Selector> reveal;

    Budgets(List<Rule> rules, Ticker ticker, Set<Selector> reveal) {
        this.rules = rules;
        this.ticker = ticker;
        this.reveal = reveal;
    }

    /** Every window of every rule, as written. */
    public List<Quota> quotas() {
        return rules.stream().flatMap(rule -> rule.quotas().stream()).toList();
    }

    public long liveKeys() {
        return sum(KeyTable::liveCells);
    }

    public long evictions() {
        return sum(table -> table.census.evictions());
    }

    /** The requests that were served without being remembered, because the rule was full of throttled keys. */
    public long untracked() {
        return sum(table -> table.census.untracked());
    }

    private long sum(ToLongFunction<KeyTable> count) {
        return rules.stream().map(Rule::table).mapToLong(count).sum();
    }

    /** Each rule's busiest and most refused keys of the last 15 minutes, the most refused first. */
    public List<KeyStanding> sample(double factor) {
        List<KeyStanding> sample = new ArrayList<>();
        for (Rule rule : rules) {
            Map<Long, KeyRanking.Ranked> busiest = byKey(rule.table().busiest);
            Map<Long, KeyRanking.Ranked> refused = byKey(rule.table().mostRefused);
            Map<Long, KeyRanking.Ranked> either = new LinkedHashMap<>(busiest);
            either.putAll(refused);
            either.forEach((key, ranked) -> {
                long refusals = countOf(refused.get(key));
                long requests = Math.max(countOf(busiest.get(key)), refusals);
                sample.add(new KeyStanding(
                        ranked.name(), rule.options().selectors(), requests, refusals, balances(rule, key, factor)));
            });
        }
        sample.sort(Comparator.comparingLong(KeyStanding::refused)
                .thenComparingLong(KeyStanding::requests)
                .reversed());
        return sample;
    }

    /** The caller's key in each rule. */
    public List<KeyStanding> of(Caller caller, double factor) {
        List<KeyStanding> standings = new ArrayList<>();
        for (Rule rule : rules) {
            List<Selector> selectors = rule.options().selectors();
            long key = Keys.fingerprint(selectors, caller);
            standings.add(new KeyStanding(
                    Keys.name(selectors, caller, reveal), selectors, 0, 0, balances(rule, key, factor)));
        }
        return standings;
    }

    /** Refills the caller's key in each rule that has selectors, and returns how many were held. */
    public int reset(Caller caller) {
        int held = 0;
        for (Rule rule : rules) {
            List<Selector> selectors = rule.options().selectors();
            held += !selectors.isEmpty() && rule.table().forget(Keys.fingerprint(selectors, caller)) ? 1 : 0;
        }
        return held;
    }

    /** Refills the keys that {@link #sample} shows under this name, and returns how many were held. */
    public int reset(String name) {
        int held = 0;
        for (Rule rule : rules) {
            for (KeyRanking ranking : List.of(rule.table().busiest, rule.table().mostRefused)) {
                for (KeyRanking.Ranked ranked : ranking.ranked(ticker.read())) {
                    held += ranked.name().equals(name) && rule.table().forget(ranked.key()) ? 1 : 0;
                }
            }
        }
        return held;
    }

    private Map<Long, KeyRanking.Ranked> byKey(KeyRanking ranking) {
        Map<Long, KeyRanking.Ranked> byKey = new LinkedHashMap<>();
        ranking.ranked(ticker.read()).forEach(ranked -> byKey.put(ranked.key(), ranked));
        return byKey;
    }

    private static long countOf(KeyRanking.@Nullable Ranked ranked) {
        return ranked == null ? 0 : ranked.count();
    }

    private List<KeyStanding.Balance> balances(Rule rule, long key, double factor) {
        List<KeyStanding.Balance> balances = new ArrayList<>();
        Segment segment = rule.table().segmentFor(key);
        long now = Gcra.now(ticker);
        synchronized (segment) {
            int slot = segment.find(key);
            for (Gcra window : segment.windows()) {
                long debt = segment.debt(slot, balances.size(), segment.clamp(now));
                long wait = Math.max(window.waitFor(debt), 0);
                balances.add(new KeyStanding.Balance(
                        window.quota(), window.remaining(debt, factor), Gcra.toNanos(wait), Gcra.toNanos(debt)));
            }
        }
        return List.copyOf(balances);
    }
}
