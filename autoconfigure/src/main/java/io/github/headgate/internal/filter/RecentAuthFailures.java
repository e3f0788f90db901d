package io.github.headgate.internal.filter;

import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The addresses that a web filter such as Spring Security refused lately, in 512 KB at most.
 *
 * <p>Each address has one slot, which holds the top half of its fingerprint and the second of its last refusal. A
 * newcomer may take the slot; the old address then gets one more password check, and is noted again.
 */
final class RecentAuthFailures {

    private static final int SLOTS = 1 << 16;
    private static final long MEMORY_SECONDS = TimeUnit.MINUTES.toSeconds(10);
    private static final List<Selector> BY_ADDRESS = List.of(Selector.IP);

    private final Ticker ticker;
    private final long origin;
    private final AtomicReference<@Nullable AtomicLongArray> table = new AtomicReference<>();
    private volatile int lastNoted;

    RecentAuthFailures(Ticker ticker) {
        this.ticker = ticker;
        this.origin = ticker.read();
    }

    /** False spares a request the work of finding its address. */
    boolean areAny() {
        return table.get() != null && second() - lastNoted <= MEMORY_SECONDS;
    }

    void note(String address) {
        long key = KeyHasher.fingerprint(BY_ADDRESS, () -> address);
        AtomicLongArray slots =
                Objects.requireNonNull(table.updateAndGet(held -> held == null ? new AtomicLongArray(SLOTS) : held));
        int now = second();
        lastNoted = now;
        slots.set(slot(key), (key & 0xFFFF_FFFF_0000_0000L) | now);
    }

    boolean include(String address) {
        AtomicLongArray slots = table.get();
        long key = KeyHasher.fingerprint(BY_ADDRESS, () -> address);
        long entry = slots == null ? 0 : slots.get(slot(key));
        return entry >>> 32 == key >>> 32 && second() - (int) entry <= MEMORY_SECONDS;
    }

    private static int slot(long key) {
        return (int) (key >>> 1) & (SLOTS - 1);
    }

    private int second() {
        return (int) TimeUnit.NANOSECONDS.toSeconds(ticker.read() - origin);
    }
}
