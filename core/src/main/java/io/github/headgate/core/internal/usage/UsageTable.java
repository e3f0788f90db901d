package io.github.headgate.core.internal.usage;

import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The latest counter of each key of one quota. {@link LocalUsage}'s lock guards every change. */
final class UsageTable {
    /** Looking at so many anonymous keys nearly always finds a light one. */
    private static final int EVICTION_SAMPLE = 16;

    final QuotaId quota;

    // Concurrent, so that a sweep and the search for a victim can go on from where they stopped.
    private final Map<String, UsageCounter> known = new ConcurrentHashMap<>();
    private final Map<String, UsageCounter> anonymous = new ConcurrentHashMap<>();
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

    int anonymousKeys() {
        return anonymous.size();
    }

    /** An anonymous counter whose period is over, or else the lightest that is at most half spent, if there is one. */
    @Nullable
    UsageCounter findVictim(long time) {
        UsageCounter lightest = null;
        for (int i = 0; i < EVICTION_SAMPLE && !anonymous.isEmpty(); i++) {
            candidates = candidates.hasNext() ? candidates : anonymous.values().iterator();
            UsageCounter next = candidates.next();
            if (!next.equals(anonymous.get(next.id))) {
                continue;
            }
            if (next.period.end() <= time) {
                return next;
            }
            if (next.used <= next.limit / 2 && (lightest == null || next.used < lightest.used)) {
                lightest = next;
            }
        }
        return lightest;
    }

    /** Needs no lock. */
    Stream<UsageCounter> counters() {
        return Stream.concat(known.values().stream(), anonymous.values().stream());
    }
}
