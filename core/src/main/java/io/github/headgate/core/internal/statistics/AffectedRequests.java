package io.github.headgate.core.internal.statistics;

import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.NamedKey;
import io.github.headgate.core.internal.table.TopKeys;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;

/** The requests that one policy has refused or kept waiting, by service, client and endpoint. Safe for any thread. */
public final class AffectedRequests {

    public enum Effect {
        LIMITED,
        SHED,
        /** Refused because Redis, the directory or the memory for bodies was not there. */
        UNAVAILABLE,
        WAITED,
        WOULD_REFUSE
    }

    public record Group(Effect effect, String service) {}

    /**
     * The {@code total} is exact. Of the rest there are only the most frequent of the last 15 minutes, as estimates
     * from below.
     */
    public record Counts(long total, Map<String, Long> clients, Map<String, Long> endpoints) {}

    /** The requests of one group. */
    public static final class Tally {
        private final LongAdder total = new LongAdder();
        private final TopKeys clients = new TopKeys();
        private final TopKeys endpoints = new TopKeys();

        /** Gives the weight to {@link #rank} it with. In a flood that is mostly zero, and the request needs no names. */
        public int count(long nanos) {
            total.increment();
            return clients.weigh(nanos);
        }

        public void rank(String client, String endpoint, int weight, long nanos) {
            note(clients, client, weight, nanos);
            note(endpoints, endpoint, weight, nanos);
        }
    }

    /** By effect and then by service, so that a refusal allocates no key. */
    private final Map<Effect, Map<String, Tally>> tallies = new ConcurrentHashMap<>();

    public Tally of(Effect effect, String service) {
        return tallies.computeIfAbsent(effect, absent -> new ConcurrentHashMap<>())
                .computeIfAbsent(service, absent -> new Tally());
    }

    private static void note(TopKeys top, String name, int weight, long nanos) {
        long key = KeyHasher.fingerprint(name);
        top.note(key, weight, nanos, () -> new NamedKey(key, KeyHasher.printable(name), null));
    }

    public Map<Group, Counts> counts(long nanos) {
        Map<Group, Counts> counts = new HashMap<>();
        tallies.forEach((effect, byService) -> byService.forEach((service, tally) -> counts.put(
                new Group(effect, service),
                new Counts(tally.total.sum(), byName(tally.clients, nanos), byName(tally.endpoints, nanos)))));
        return counts;
    }

    private static Map<String, Long> byName(TopKeys top, long nanos) {
        return top.counts(nanos).entrySet().stream()
                .collect(Collectors.toMap(entry -> entry.getKey().shown(), Map.Entry::getValue, Long::sum));
    }

    public void forget(Effect effect) {
        tallies.remove(effect);
    }

    /** Forgets the groups that have had no request for 15 minutes. */
    public void sweep(long nanos) {
        tallies.values()
                .forEach(byService -> byService
                        .values()
                        .removeIf(tally -> tally.clients.counts(nanos).isEmpty()));
    }
}
