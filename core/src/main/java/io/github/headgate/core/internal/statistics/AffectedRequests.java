package io.github.headgate.core.internal.statistics;

import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.NamedKey;
import io.github.headgate.core.internal.table.TopKeys;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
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

    private record Tally(LongAdder total, TopKeys clients, TopKeys endpoints) {}

    private final Map<Group, Tally> tallies = new ConcurrentHashMap<>();

    /** In a flood most requests are only counted, and their names are not asked for. */
    public void note(Group group, Supplier<String> client, Supplier<String> endpoint, long nanos) {
        Tally tally = tallies.get(group);
        if (tally == null) {
            tally = tallies.computeIfAbsent(group, absent -> new Tally(new LongAdder(), new TopKeys(), new TopKeys()));
        }
        tally.total.increment();
        int weight = tally.clients.weigh(nanos);
        if (weight > 0) {
            note(tally.clients, client.get(), weight, nanos);
            note(tally.endpoints, endpoint.get(), weight, nanos);
        }
    }

    private static void note(TopKeys top, String name, int weight, long nanos) {
        long key = KeyHasher.fingerprint(name);
        top.note(key, weight, nanos, () -> new NamedKey(key, KeyHasher.printable(name), null));
    }

    public Map<Group, Counts> counts(long nanos) {
        Map<Group, Counts> counts = new HashMap<>();
        tallies.forEach((group, tally) -> counts.put(
                group, new Counts(tally.total.sum(), byName(tally.clients, nanos), byName(tally.endpoints, nanos))));
        return counts;
    }

    private static Map<String, Long> byName(TopKeys top, long nanos) {
        return top.counts(nanos).entrySet().stream()
                .collect(Collectors.toMap(entry -> entry.getKey().shown(), Map.Entry::getValue, Long::sum));
    }

    public void forget(Effect effect) {
        tallies.keySet().removeIf(group -> group.effect == effect);
    }

    /** Forgets the groups that have had no request for 15 minutes. */
    public void sweep(long nanos) {
        tallies.values().removeIf(tally -> tally.clients.counts(nanos).isEmpty());
    }
}
