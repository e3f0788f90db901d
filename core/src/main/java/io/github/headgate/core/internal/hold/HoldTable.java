package io.github.headgate.core.internal.hold;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What each key holds on this instance. A key is here only while it has requests, so these bound the memory. */
public final class HoldTable {

    /** A limit that no sum reaches, and that Redis's numbers still hold exactly. */
    public static final long UNLIMITED = 9_000_000_000_000_000L;

    private final Map<String, HeldKey> local = new ConcurrentHashMap<>();
    private final Map<String, HeldKey> shared = new ConcurrentHashMap<>();

    /**
     * Asks for an amount, behind the key's earlier requests. The hold must be released, whatever the answer.
     *
     * @param store null if this instance counts alone
     */
    public Hold ask(String key, long amount, long limit, boolean mayWait, @Nullable SharedHolds store) {
        Map<String, HeldKey> keys = store == null ? local : shared;
        Hold hold = new Hold(amount, mayWait);
        HeldKey found;
        do {
            found = keys.computeIfAbsent(key, name -> new HeldKey(name, store, keys));
        } while (!found.enqueue(hold, limit));
        found.advance();
        return hold;
    }

    int keys() {
        return local.size() + shared.size();
    }
}
