package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.hold.HoldTable;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.StoredKeys;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.table.TopKeys;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Shows who has how many places under one in-flight limit. Its methods block until the shared store has answered, or has not. */
public record Places(
        ActivePolicy.InFlight limit,
        HoldTable holds,
        @Nullable SharedStore store,
        Set<Selector> reveal) {

    /**
     * One key.
     *
     * @param taken in the whole fleet, if the limit is shared
     * @param waiting on this instance
     */
    public record Key(String key, long limit, long taken, int waiting) {}

    public Key of(Caller caller) {
        List<Selector> selectors = limit.options().selectors();
        String stored = StoredKeys.keyOf(limit.name(), selectors, caller);
        HoldTable.Owner owner = new HoldTable.Owner(KeyHasher.name(selectors, caller, reveal), limit.placesFor(caller));
        return withFleet(List.of(new HoldTable.Open(stored, owner, 0, 0))).get(0);
    }

    /** Those with the most requests on this instance. */
    public List<Key> busiest() {
        return withFleet(holds.openUnder(limit.name() + ":", store).stream()
                .sorted(Comparator.comparingLong((HoldTable.Open key) -> key.held() + key.waiting())
                        .reversed())
                .limit(TopKeys.SIZE)
                .toList());
    }

    private List<Key> withFleet(List<HoldTable.Open> keys) {
        List<Hold> empty =
                keys.stream().map(key -> holds.newHold(key.name(), 0, store)).toList();
        if (store != null && store.outage() == null && !keys.isEmpty()) {
            store.exchange(empty.stream()
                            .map(hold -> hold.ask(HoldTable.UNLIMITED, false, Operation.LIVE))
                            .toList())
                    .join();
        }
        return IntStream.range(0, keys.size())
                .mapToObj(i -> new Key(
                        keys.get(i).owner().shown(),
                        keys.get(i).owner().limit(),
                        empty.get(i).heldByOthers(),
                        keys.get(i).waiting()))
                .toList();
    }
}
