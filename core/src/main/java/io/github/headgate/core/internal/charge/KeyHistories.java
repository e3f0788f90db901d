package io.github.headgate.core.internal.charge;

import io.github.headgate.core.internal.memory.Heap;
import java.util.LinkedHashMap;
import java.util.Map;

/** The histories of the keys that were charged most recently. Safe for any thread. */
public final class KeyHistories {

    /** A key that is dropped only starts from the default estimate again. */
    private static final int MOST_KEYS = Heap.cacheSize(50_000, 250);

    private final Map<String, KeyHistory> byKey = new LinkedHashMap<>(16, 0.75f, true);

    public synchronized KeyHistory of(String key) {
        return byKey.getOrDefault(key, KeyHistory.NONE);
    }

    public synchronized void record(String key, long estimatedInput, long reportedInput, long amount) {
        byKey.put(key, of(key).after(estimatedInput, reportedInput, amount));
        if (byKey.size() > MOST_KEYS) {
            byKey.remove(byKey.keySet().iterator().next());
        }
    }
}
