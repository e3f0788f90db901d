package io.github.headgate.core.rate;

import io.github.headgate.core.internal.quota.ConsumerSettings;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.remote.RemoteRule;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.NamedKey;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.policy.Ticker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * An operator's view of one policy's keys. No call spends anything or takes time that grows with the keys held. Those
 * that name keys wait for the shared store, if the policy uses it, so keep them off request threads.
 */
public final class Budgets {

    private record Found(CompiledRule rule, NamedKey key, long requests, long refused, double scale) {}

    private final List<CompiledRule> rules;
    private final Ticker ticker;
    private final Set<Selector> reveal;

    Budgets(List<CompiledRule> rules, Ticker ticker, Set<Selector> reveal) {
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
        return standings(
                ranked().sorted(Comparator.comparingLong(Found::refused)
                                .thenComparingLong(Found::requests)
                                .reversed())
                        .toList(),
                factor);
    }

    /** The caller's key in each rule. */
    public List<KeyStanding> of(Caller caller, double factor) {
        return standings(keysOf(caller).toList(), factor);
    }

    /** Refills the caller's key in each rule that has selectors, and returns how many were held. */
    public int reset(Caller caller) {
        return reset(keysOf(caller)
                .filter(found -> !found.rule().options().selectors().isEmpty()));
    }

    /** Refills the keys that {@link #sample} shows under this name, and returns how many were held. */
    public int reset(String name) {
        return reset(ranked().filter(found -> found.key().shown().equals(name)));
    }

    private static int reset(Stream<Found> keys) {
        int held = 0;
        for (Found found : keys.toList()) {
            RemoteRule remote = found.rule().remote();
            String storedAs = found.key().storedAs();
            boolean stored = remote != null
                    && storedAs != null
                    && remote.forget(storedAs).toCompletableFuture().join();
            for (KeyTable table : found.rule().tables()) {
                stored |= table.forget(found.key().fingerprint());
            }
            held += stored ? 1 : 0;
        }
        return held;
    }

    /** Drops what this instance believes about the shared keys, so that each is asked of the store again. */
    public void dropMirrors() {
        rules.stream()
                .filter(rule -> rule.remote() != null)
                .forEach(rule -> rule.table().clear());
    }

    private Stream<Found> keysOf(Caller caller) {
        return rules.stream()
                .map(rule -> new Found(
                        rule,
                        rule.name(KeyHasher.fingerprint(rule.selectors(), caller), caller, reveal),
                        0,
                        0,
                        ConsumerSettings.of(caller, rule.selectors()).scale()));
    }

    private Stream<Found> ranked() {
        return rules.stream().flatMap(rule -> {
            Map<NamedKey, Long> busiest = rule.table().busiest.counts(ticker.read());
            Map<NamedKey, Long> refused = rule.table().mostRefused.counts(ticker.read());
            return Stream.concat(busiest.keySet().stream(), refused.keySet().stream())
                    .distinct()
                    .map(key -> {
                        long refusals = refused.getOrDefault(key, 0L);
                        return new Found(rule, key, Math.max(busiest.getOrDefault(key, 0L), refusals), refusals, 1);
                    });
        });
    }

    private List<KeyStanding> standings(List<Found> keys, double factor) {
        keys.stream().map(Budgets::refresh).toList().forEach(CompletableFuture::join);
        return keys.stream()
                .map(found -> new KeyStanding(
                        found.key().shown(),
                        found.rule().options().selectors(),
                        found.requests(),
                        found.refused(),
                        balances(found.rule(), found.key().fingerprint(), factor, found.scale())))
                .toList();
    }

    private static CompletableFuture<?> refresh(Found found) {
        RemoteRule remote = found.rule().remote();
        String storedAs = found.key().storedAs();
        return remote == null || storedAs == null
                ? CompletableFuture.completedFuture(true)
                : remote.adjust(found.key().fingerprint(), storedAs, 0).toCompletableFuture();
    }

    private static List<KeyStanding.Balance> balances(CompiledRule rule, long key, double factor, double scale) {
        return rule.table().locked(key, (segment, now) -> {
            List<KeyStanding.Balance> balances = new ArrayList<>();
            int slot = segment.find(key);
            for (Gcra window : segment.windows()) {
                long debt = segment.debt(slot, balances.size(), now);
                long tested = debt + window.reserve(rule.options().cost(), 1, scale);
                long wait = Math.max(window.waitFor(tested), 0);
                balances.add(new KeyStanding.Balance(
                        window.quota(),
                        window.remaining(tested, factor * scale, scale),
                        Gcra.toNanos(wait),
                        Gcra.toNanos(debt)));
            }
            return List.copyOf(balances);
        });
    }
}
