package io.github.headgate.core.internal.usage;

import io.github.headgate.core.internal.memory.Heap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Keeps a client that makes up values from adding splits to its key without end. Safe for any thread. */
public final class SplitBounds {

    /** For one key in one period, whatever the day. */
    public static final int MOST_FOR_A_KEY = 1000;

    private static final int MOST_REMEMBERED = Heap.cacheSize(200_000, 400);

    private record Count(QuotaId quota, String key, long end) {}

    /** The least recently used comes first. */
    private final Map<Count, Set<String>> seen = new LinkedHashMap<>(16, 0.75f, true);

    private int remembered;

    /** The split itself if there is room for it, and otherwise the one that stands for all others. */
    public Split admit(Split split, QuotaTerms terms, Period period) {
        String chosen = split.chosenValues();
        return chosen.isEmpty() || hasRoom(new Count(terms.quota(), terms.key().id(), period.end()), chosen)
                ? split
                : split.withoutChosenValues();
    }

    private synchronized boolean hasRoom(Count count, String chosen) {
        Set<String> own = seen.computeIfAbsent(count, first -> new HashSet<>(2));
        if (own.size() >= MOST_FOR_A_KEY) {
            return own.contains(chosen);
        }
        remembered += own.add(chosen) ? 1 : 0;
        while (remembered > MOST_REMEMBERED && seen.size() > 1) {
            Iterator<Set<String>> oldest = seen.values().iterator();
            remembered -= oldest.next().size();
            oldest.remove();
        }
        return true;
    }
}
