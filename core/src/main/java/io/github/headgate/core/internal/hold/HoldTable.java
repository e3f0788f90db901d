package io.github.headgate.core.internal.hold;

import io.github.headgate.core.internal.shared.SharedStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each key holds on this instance: places in flight, or reservations. A key is here only while it has requests, so
 * these bound the memory. This object's monitor guards all keys, and the engine holds it from a request's test to its take.
 */
public final class HoldTable {

    /** Whose a key is, as operators see it. */
    public record Owner(String shown, long limit) {}

    /** A key with requests on this instance, under its stored name. */
    public record Open(String name, Owner owner, long held, int waiting) {}

    /** A limit that no sum reaches, and that Redis's numbers still hold exactly. */
    public static final long UNLIMITED = 9_000_000_000_000_000L;

    /** A key is written again after one to two seconds, well within its life, so a stall or a few failed calls lose nothing. */
    private static final int TICKS_BETWEEN_RENEWALS = 20;

    private final Map<String, HeldKey> local = new HashMap<>();
    private final Map<String, HeldKey> shared = new HashMap<>();

    /** The shared keys that requests wait for. A release on another instance is found only by asking again. */
    private final Set<HeldKey> polled = new HashSet<>();

    private int ticks;

    /** The {@code store} is null if this instance counts alone. */
    public Hold newHold(String key, long amount, @Nullable SharedStore store) {
        return new Hold(this, key, amount, store);
    }

    @Nullable
    HeldKey find(String name, @Nullable SharedStore store) {
        return (store == null ? local : shared).get(name);
    }

    /** {@link #onChange} must follow. */
    HeldKey open(String name, @Nullable SharedStore store) {
        return (store == null ? local : shared).computeIfAbsent(name, absent -> new HeldKey(this, name, store));
    }

    void onChange(HeldKey key) {
        if (key.store != null && !key.queue.isEmpty()) {
            polled.add(key);
        } else if (!polled.isEmpty()) {
            polled.remove(key);
        }
        if (key.isIdle()) {
            (key.store == null ? local : shared).remove(key.name);
        }
    }

    /** Has the first request of each shared queue ask again, and now and then renews what is held. Tells whether it did that. */
    public boolean tick() {
        List<Runnable> first;
        boolean renews;
        synchronized (this) {
            first = polled.stream().map(HeldKey::firstInQueue).toList();
            renews = ++ticks % TICKS_BETWEEN_RENEWALS == 0;
            if (renews) {
                shared.values().forEach(HeldKey::renewIfUnwritten);
            }
        }
        first.forEach(Runnable::run);
        return renews;
    }

    /** Those whose names start so, and whose owners are known. */
    public synchronized List<Open> openUnder(String prefix, @Nullable SharedStore store) {
        List<Open> open = new ArrayList<>();
        for (HeldKey key : (store == null ? local : shared).values()) {
            if (key.owner != null && key.name.startsWith(prefix) && (key.held > 0 || !key.queue.isEmpty())) {
                open.add(new Open(key.name, key.owner, key.held, key.queue.size()));
            }
        }
        return open;
    }

    public synchronized int keys() {
        return local.size() + shared.size();
    }
}
