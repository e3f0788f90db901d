package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.override.Refill;
import io.github.headgate.core.internal.policy.Boost;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.LatestRequest;
import io.github.headgate.core.internal.table.NamedKey;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.policy.Ticker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Shows and refills the keys of one policy. No call spends anything or takes time that grows with the keys held. Those
 * that name keys wait for the shared store, if the policy uses it.
 */
public record KeyInspector(List<ActiveRule> rules, Ticker ticker, Set<Selector> reveal) {

    /**
     * A key's standing under one rule.
     *
     * @param wouldRefuse the part of the standing's {@code refused} that only a dry run would have refused
     * @param request the service and the scale at whose price the standing is given
     */
    public record Report(ActiveRule rule, KeyStanding standing, long wouldRefuse, LatestRequest request) {}

    private record Counts(long requests, long refused, long wouldRefuse) {
        static final Counts NONE = new Counts(0, 0, 0);

        long allRefusals() {
            return refused + wouldRefuse;
        }
    }

    private record Found(ActiveRule rule, NamedKey key, Counts counts, LatestRequest request, double boost) {}

    /** Each rule's busiest and most refused keys of the last 15 minutes, the most refused first. */
    public List<Report> sample(ToDoubleFunction<String> factorOfService) {
        Comparator<Counts> order = Comparator.comparingLong(Counts::allRefusals).thenComparingLong(Counts::requests);
        return reports(
                ranked().sorted(Comparator.comparing(Found::counts, order.reversed()))
                        .toList(),
                factorOfService);
    }

    /** The names of the keys that {@link #sample} would give. It asks no store. */
    public Stream<String> sampledNames() {
        return ranked().map(found -> found.key.shown());
    }

    /** The caller's key in each rule. */
    public List<Report> of(Caller caller, double factor) {
        return reports(keysOf(caller).toList(), service -> factor);
    }

    /** The caller's key in each rule whose selectors pass the test. In a rule by model or body, also those of its keys that {@link #sample} shows. */
    public List<Refill> refillsOf(Caller caller, Predicate<List<Selector>> selectors) {
        long address = KeyHasher.fingerprint(List.of(Selector.IP), caller);
        List<Found> sampled = ranked().toList();
        return refills(
                keysOf(caller)
                        .filter(found -> selectors.test(found.rule.selectors()))
                        .flatMap(own -> Stream.concat(
                                Stream.of(own),
                                sampled.stream().filter(other -> differsOnlyByBody(own, other, caller)))),
                found -> address);
    }

    private static boolean differsOnlyByBody(Found own, Found other, Caller caller) {
        List<Selector> selectors = own.rule.selectors();
        String[] parts = own.key.shown().split("\\|", -1);
        String[] others = other.key.shown().split("\\|", -1);
        int[] known = IntStream.range(0, selectors.size())
                .filter(i -> selectors.get(i).bodyField() == null || caller.valueOf(selectors.get(i)) != null)
                .toArray();
        return other.rule.equals(own.rule)
                && parts.length == selectors.size()
                && others.length == parts.length
                && known.length < parts.length
                && !Selector.areCommon(
                        IntStream.of(known).mapToObj(selectors::get).toList())
                && IntStream.of(known).allMatch(i -> parts[i].equals(others[i]));
    }

    /** Likewise for the keys that {@link #sample} shows under this name. */
    public List<Refill> refillsOf(String name) {
        return refills(ranked().filter(found -> found.key.shown().equals(name)), found -> found.key.fingerprint());
    }

    /** A key that a request from this address has had. */
    public List<Refill> refillsOf(NamedKey key, String address) {
        long overflow = KeyHasher.fingerprint(List.of(Selector.IP), () -> address);
        return rules.stream()
                .<Refill>map(rule -> new KeyRefill(rule, key, overflow, ticker))
                .toList();
    }

    private List<Refill> refills(Stream<Found> keys, ToLongFunction<Found> address) {
        return keys.<Refill>map(found -> new KeyRefill(found.rule, found.key, address.applyAsLong(found), ticker))
                .toList();
    }

    private Stream<Found> keysOf(Caller caller) {
        return rules.stream()
                .map(rule -> new Found(
                        rule,
                        rule.name(KeyHasher.fingerprint(rule.selectors(), caller), caller, reveal),
                        Counts.NONE,
                        new LatestRequest("", Boost.scaleFor(caller, rule.selectors())),
                        Boost.ofKeyOwner(caller, rule.selectors())));
    }

    private Stream<Found> ranked() {
        return rules.stream().flatMap(rule -> {
            KeyTable table = rule.table();
            Map<NamedKey, Long> busiest = table.busiest.counts(ticker.read());
            Map<NamedKey, Long> refused = table.mostRefused.counts(ticker.read());
            Map<NamedKey, Long> wouldRefuse = table.wouldRefuse.counts(ticker.read());
            return Stream.of(busiest, refused, wouldRefuse)
                    .flatMap(ranking -> ranking.keySet().stream())
                    .distinct()
                    .map(key -> {
                        long live = refused.getOrDefault(key, 0L);
                        long dry = wouldRefuse.getOrDefault(key, 0L);
                        Counts counts = new Counts(Math.max(busiest.getOrDefault(key, 0L), live + dry), live, dry);
                        return new Found(rule, key, counts, latestRequest(table, key), Boost.UNKNOWN);
                    });
        });
    }

    private static LatestRequest latestRequest(KeyTable table, NamedKey key) {
        return Stream.of(table.busiest, table.mostRefused, table.wouldRefuse)
                .flatMap(ranking -> Stream.ofNullable(ranking.latestOf(key.fingerprint())))
                .findFirst()
                .orElse(new LatestRequest("", 1));
    }

    private static List<Report> reports(List<Found> keys, ToDoubleFunction<String> factorOfService) {
        keys.stream()
                .map(found -> refresh(found, factorOfService.applyAsDouble(found.request.service())))
                .toList()
                .forEach(CompletableFuture::join);
        return keys.stream()
                .map(found -> new Report(
                        found.rule,
                        new KeyStanding(
                                found.key.shown(),
                                found.rule.selectors(),
                                found.counts.requests,
                                found.counts.allRefusals(),
                                balances(found, factorOfService.applyAsDouble(found.request.service()))),
                        found.counts.wouldRefuse,
                        found.request))
                .toList();
    }

    private static CompletableFuture<?> refresh(Found found, double factor) {
        SharedRule shared = found.rule.shared();
        String storedAs = found.key.storedAs();
        return shared == null || storedAs == null
                ? CompletableFuture.completedFuture(true)
                : shared.read(found.key.fingerprint(), storedAs, new Pricing(factor, found.boost));
    }

    private static List<KeyStanding.Balance> balances(Found found, double factor) {
        long key = found.key.fingerprint();
        double scale = found.request.scale();
        Pricing pricing = new Pricing(factor, found.boost);
        return found.rule.table().locked(key, (segment, now) -> {
            List<KeyStanding.Balance> balances = new ArrayList<>();
            int slot = segment.find(key, pricing, now);
            for (Gcra window : segment.windows()) {
                long debt = segment.debt(slot, balances.size(), pricing, now);
                long tested = debt + window.reserve(found.rule.options().cost(), 1, scale);
                long wait = Math.max(window.waitFor(tested), 0);
                balances.add(new KeyStanding.Balance(
                        window.named(),
                        window.remaining(tested, factor * scale, scale),
                        Gcra.toNanos(wait),
                        Gcra.toNanos(debt)));
            }
            return List.copyOf(balances);
        });
    }

    public long liveKeys() {
        return sum(KeyTable::liveCells);
    }

    /** The buckets that were dropped before they had refilled, to make room at {@code max-keys}. */
    public long evictions() {
        return sum(table -> table.counter.evictions());
    }

    /** The requests that went by their address's overflow budget, because the rule was full of throttled keys. */
    public long untracked() {
        return sum(table -> table.counter.untracked());
    }

    private long sum(ToLongFunction<KeyTable> count) {
        return rules.stream().map(ActiveRule::table).mapToLong(count).sum();
    }

    /** Drops what this instance believes about the shared keys, so that each is asked of the store again. */
    public void dropMirrors() {
        rules.stream()
                .filter(rule -> rule.shared() != null)
                .forEach(rule -> rule.table().clear());
    }
}
