package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.memory.KeyMemory;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest counter of each key of one quota. {@link LocalUsage}'s lock guards every change. */
final class UsageTable {
    /** Looking at so many anonymous keys nearly always finds one that is over, once a period has ended. */
    private static final int EVICTION_SAMPLE = 16;

    private static final long BYTES_A_KEY = 200;

    final QuotaId quota;

    // Concurrent, so that a sweep and the search for a victim can go on from where they stopped.
    private final Map<String, UsageCounter> known = new ConcurrentHashMap<>();
    private final Map<String, UsageCounter> anonymous = new ConcurrentHashMap<>();
    private final KeyMemory memory = new KeyMemory();
    private Iterator<UsageCounter> candidates = Collections.emptyIterator();

    /** No period that ended by then is opened again, since its count may have been dropped. */
    long forgottenUntil = Long.MIN_VALUE;

    UsageTable(QuotaId quota) {
        this.quota = quota;
    }

    @Nullable
    UsageCounter get(String id) {
        UsageCounter counter = known.get(id);
        return counter != null ? counter : anonymous.get(id);
    }

    void put(UsageCounter counter) {
        // Removed first, or the map would keep the last counter's copy of the id.
        known.remove(counter.id);
        anonymous.remove(counter.id);
        mapOf(counter).put(counter.id, counter);
    }

    void remove(UsageCounter counter, long time) {
        if (mapOf(counter).remove(counter.id, counter) && counter.period.end() <= time) {
            forgottenUntil = Math.max(forgottenUntil, counter.period.end());
        }
    }

    private Map<String, UsageCounter> mapOf(UsageCounter counter) {
        return counter.anonymous ? anonymous : known;
    }

    /** Whether there is room for another anonymous key. Only a count that is over or zero is dropped to make it. */
    boolean makeRoom(int most, long time) {
        for (int i = 0; !hasRoom(most) && i < EVICTION_SAMPLE && !anonymous.isEmpty(); i++) {
            candidates = candidates.hasNext() ? candidates : anonymous.values().iterator();
            UsageCounter next = candidates.next();
            if (next.period.end() <= time || (next.used == 0 && next.credit.amount() == 0)) {
                remove(next, time);
            }
        }
        return hasRoom(most);
    }

    /** Whoever raises {@code max-keys} has chosen the heap for it. */
    private boolean hasRoom(int most) {
        return anonymous.size() < most && (most > QuotaKey.USUAL_ANONYMOUS_KEYS || memory.allows(bytesWithOneMore()));
    }

    private long bytesWithOneMore() {
        return (anonymous.size() + 1) * BYTES_A_KEY;
    }

    void freeUnusedMemory() {
        memory.shrinkTo(bytesWithOneMore());
    }

    /** Needs no lock. */
    Stream<UsageCounter> counters() {
        return Stream.concat(known.values().stream(), anonymous.values().stream());
    }
}
