package io.github.headgate.core.internal.table;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The few keys seen most often, with their names, which the table itself does not keep (the Space-Saving algorithm).
 *
 * <p>The first thousand events of each second are counted exactly, and beyond that one in 128 stands for them all, so
 * that a busy check rarely takes this lock or builds a name.
 */
public final class TopKeys {

    public static final int SIZE = 32;

    /**
     * Marks a caller that no ranking counts, such as a line of a log that is replayed, where no operator would see one.
     */
    public interface Unranked {}

    private static final int EXACT_PER_SECOND = 1000;
    private static final int SAMPLED_BITS = 7;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long FORGOTTEN_AFTER = TimeUnit.MINUTES.toNanos(15);

    private static final class Entry {
        final long key;
        final NamedKey named;

        /** The count of the entry that this one displaced. It counts towards the rank, but is not reported. */
        final long inherited;

        long count;
        long seenAt;

        @Nullable
        LatestRequest latest;

        Entry(NamedKey named, long inherited) {
            this.key = named.fingerprint();
            this.named = named;
            this.inherited = inherited;
            this.count = inherited;
        }
    }

    private final List<Entry> entries = new ArrayList<>(0);
    private volatile int exactLeft = EXACT_PER_SECOND;
    private volatile long secondStart;

    /** How many events this one stands for; zero skips it. */
    public int weigh(long nanos) {
        if (exactLeft > 0 || nanos - secondStart >= SECOND) {
            return 1;
        }
        // The scrambled clock is random enough, and cheaper than a generator.
        return (nanos * 0x9E37_79B9_7F4A_7C15L) >>> (Long.SIZE - SAMPLED_BITS) == 0 ? 1 << SAMPLED_BITS : 0;
    }

    /**
     * Counts an event that {@link #weigh} has not skipped. The name is built only for a key that is not in the
     * ranking.
     */
    public void note(long key, int weight, long nanos, Supplier<NamedKey> named) {
        if (!count(key, weight, nanos)) {
            enter(named.get(), weight, nanos);
        }
    }

    public synchronized void setLatest(long key, LatestRequest request) {
        for (Entry entry : entries) {
            entry.latest = entry.key == key ? request : entry.latest;
        }
    }

    /** Null if the key is not in the ranking. */
    public synchronized @Nullable LatestRequest latestOf(long key) {
        for (Entry entry : entries) {
            if (entry.key == key) {
                return entry.latest;
            }
        }
        return null;
    }

    public synchronized void clear() {
        entries.clear();
    }

    /** Counts a key that is in the ranking; false if it must first {@link #enter}. */
    synchronized boolean count(long key, int weight, long nanos) {
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            if (entry.key == key) {
                add(entry, weight, nanos);
                return true;
            }
        }
        return false;
    }

    synchronized void enter(NamedKey key, int weight, long nanos) {
        if (count(key.fingerprint(), weight, nanos)) {
            return;
        }
        long inherited = 0;
        if (entries.size() == SIZE) {
            int least = 0;
            for (int i = 1; i < SIZE; i++) {
                least = entries.get(i).count < entries.get(least).count ? i : least;
            }
            inherited = entries.remove(least).count;
        }
        Entry entry = new Entry(key, inherited);
        entries.add(entry);
        add(entry, weight, nanos);
    }

    private void add(Entry entry, int weight, long nanos) {
        entry.count += weight;
        entry.seenAt = nanos;
        boolean newSecond = exactLeft == EXACT_PER_SECOND || nanos - secondStart >= SECOND;
        if (newSecond) {
            secondStart = nanos;
            expire(nanos);
        }
        exactLeft = Math.max((newSecond ? EXACT_PER_SECOND : exactLeft) - 1, 0);
    }

    private void expire(long nanos) {
        entries.removeIf(entry -> nanos - entry.seenAt > FORGOTTEN_AFTER);
    }

    /** Each key's count since it entered the ranking. */
    public synchronized Map<NamedKey, Long> counts(long nanos) {
        expire(nanos);
        Map<NamedKey, Long> counts = new LinkedHashMap<>();
        entries.forEach(entry -> counts.put(entry.named, entry.count - entry.inherited));
        return counts;
    }
}
