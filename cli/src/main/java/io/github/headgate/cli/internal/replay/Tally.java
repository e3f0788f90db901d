package io.github.headgate.cli.internal.replay;

import com.carrotsearch.hppc.LongHashSet;
import com.carrotsearch.hppc.LongIntHashMap;
import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.AppliedPolicy;
import io.github.headgate.core.internal.admission.Findings;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.usage.QuotaKey;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Counts what the engine decides, by policy and by key, in bounded memory. Keys and clients are held as fingerprints. */
final class Tally {

    static final int MOST_LISTED = 100_000;

    /** A refusal by {@code require-consumer} goes by the address. */
    private static final List<Selector> BY_ADDRESS = List.of(Selector.IP);

    private static final List<Selector> BY_CLIENT = List.of(Selector.CREDENTIAL);

    private final Timeline timeline;
    private final Set<Selector> reveal;
    private final Map<String, OfPolicy> policies = new HashMap<>();
    private final LongIntHashMap requestsByKey = new LongIntHashMap();
    private int listed;

    final RequestCounts total;
    final LongHashSet clients = new LongHashSet();
    final LongHashSet clientsRefused = new LongHashSet();
    long waited;

    /** Whether any key or client has been left out for lack of room. */
    boolean incomplete;

    private static final class OfPolicy {

        final RequestCounts counts;

        /** Each list of selectors that the policy counts by, with a salt that keeps its keys apart from all others. */
        final Map<List<Selector>, Long> salts = new HashMap<>();

        final Map<Long, RefusedKey> refused = new HashMap<>();

        OfPolicy(ActivePolicy policy, Timeline timeline) {
            counts = new RequestCounts(timeline);
            Stream.concat(
                            policy.options().keyedLimits().map(KeyedLimit::selectors),
                            policy.options().requireConsumer() ? Stream.of(BY_ADDRESS) : Stream.empty())
                    .forEach(selectors -> salts.put(selectors, KeyHasher.fingerprint(policy.name() + selectors)));
        }
    }

    private static final class RefusedKey {

        final String name;
        final long first;
        long last;
        long refused;

        RefusedKey(String name, long first) {
            this.name = name;
            this.first = first;
        }
    }

    Tally(Timeline timeline, Set<Selector> reveal) {
        this.timeline = timeline;
        this.reveal = reveal;
        this.total = new RequestCounts(timeline);
    }

    /** As in the gateway's meters, a refusal counts for the first policy that makes it, and for each dry run that would. */
    void count(Ticket ticket, long time, boolean hasWaited) {
        RequestView request = ticket.request();
        Findings findings = ticket.findings();
        long client = KeyHasher.fingerprint(BY_CLIENT, request);
        add(clients, client);
        for (AppliedPolicy applied : findings.policies()) {
            OfPolicy own = policies.computeIfAbsent(applied.name(), name -> new OfPolicy(applied.policy(), timeline));
            own.counts.addRequest(time);
            own.salts.forEach((selectors, salt) -> countKey(
                    (selectors.equals(BY_CLIENT) ? client : KeyHasher.fingerprint(selectors, request)) ^ salt));
        }
        if (ticket.isRefused()) {
            total.addRefusal(time);
            add(clientsRefused, client);
            countRefusal(ticket, findings.rejection().policy(), time);
        } else if (hasWaited) {
            waited++;
        }
        for (String dryRun : findings.wouldReject()) {
            countRefusal(ticket, dryRun, time);
        }
    }

    private void add(LongHashSet set, long fingerprint) {
        if (set.size() < ReplayResult.MOST_COUNTED) {
            set.add(fingerprint);
        } else {
            incomplete |= !set.contains(fingerprint);
        }
    }

    private void countKey(long key) {
        if (requestsByKey.size() < ReplayResult.MOST_COUNTED - MOST_LISTED || requestsByKey.containsKey(key)) {
            requestsByKey.addTo(key, 1);
        } else {
            incomplete = true;
        }
    }

    private void countRefusal(Ticket ticket, String policy, long time) {
        OfPolicy own = Objects.requireNonNull(policies.get(policy));
        own.counts.addRefusal(time);
        Findings findings = ticket.findings();
        AppliedPolicy applied = findings.policies().stream()
                .filter(each -> each.name().equals(policy))
                .findFirst()
                .orElseThrow();
        List<Selector> selectors = Objects.requireNonNullElse(findings.refusingSelectors(applied), BY_ADDRESS);
        long key =
                KeyHasher.fingerprint(selectors, ticket.request()) ^ Objects.requireNonNull(own.salts.get(selectors));
        RefusedKey known = own.refused.get(key);
        if (known == null && listed == MOST_LISTED) {
            incomplete = true;
            return;
        } else if (known == null) {
            listed++;
            known = new RefusedKey(
                    Text.printable(
                            QuotaKey.of(selectors, ticket.request(), reveal).shown()),
                    time);
            own.refused.put(key, known);
            requestsByKey.putIfAbsent(key, 1); // There is room kept for this.
        }
        known.refused++;
        known.last = Math.max(known.last, time);
    }

    ReplayResult.OfPolicy resultOf(Policy policy, String limits, boolean judged) {
        OfPolicy own = policies.get(policy.name());
        if (own == null) {
            return new ReplayResult.OfPolicy(
                    policy.name(), limits, policy.dryRun(), judged, new RequestCounts(timeline), List.of());
        }
        List<ReplayResult.Key> keys = own.refused.entrySet().stream()
                .map(each -> new ReplayResult.Key(
                        each.getValue().name,
                        requestsByKey.get(each.getKey()),
                        each.getValue().refused,
                        each.getValue().first,
                        each.getValue().last))
                .sorted(Comparator.comparingLong(ReplayResult.Key::refused)
                        .reversed()
                        .thenComparing(ReplayResult.Key::name)
                        .thenComparingLong(ReplayResult.Key::first))
                .toList();
        return new ReplayResult.OfPolicy(policy.name(), limits, policy.dryRun(), judged, own.counts, keys);
    }
}
