package io.github.headgate.internal.directory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.headgate.core.internal.memory.Heap;
import io.github.headgate.core.policy.Ticker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the look-ups of keys that nobody owns, so that made-up keys cannot flood the directory.
 *
 * <p>Only a look-up that finds nobody is charged, so any number of real consumers can arrive at once. Two rules keep a
 * flood from shutting out a new one. An address that has missed lately may use only the upper half of the budget. And a
 * key that keeps coming back, as a real client's does, may use a second budget.
 */
final class MissBudget {

    private static final int MISSES_A_SECOND = 20;
    private static final int MISSES_AT_ONCE = 200;
    private static final int RETRIES_A_SECOND = 10;
    private static final int RETRIES_AT_ONCE = 20;

    private static final int BYTES_OF_AN_ENTRY = 230;
    private static final int MOST_REMEMBERED = Heap.cacheSize(100_000, BYTES_OF_AN_ENTRY);
    private static final Duration MEMORY = Duration.ofMinutes(1);

    /** A token bucket that may go into debt, by the look-ups that were under way when it ran out. */
    private static final class Bucket {
        private final double perNano;
        private final int size;
        private double spent;
        private long updatedAt;

        Bucket(int perSecond, int size, long now) {
            this.perNano = perSecond / 1e9;
            this.size = size;
            this.updatedAt = now;
        }

        synchronized double left(long now) {
            spent = Math.max(0, spent - (double) Math.max(0, now - updatedAt) * perNano);
            updatedAt = now - updatedAt > 0 ? now : updatedAt;
            return size - spent;
        }

        synchronized void spend(long now) {
            spent = size - left(now) + 1;
        }
    }

    private final Ticker ticker;
    private final Bucket misses;
    private final Bucket retries;
    private final Cache<String, Boolean> addressesThatMissed;
    private final Cache<String, AtomicInteger> timesTurnedAway;

    MissBudget(Ticker ticker) {
        this.ticker = ticker;
        misses = new Bucket(MISSES_A_SECOND, MISSES_AT_ONCE, ticker.read());
        retries = new Bucket(RETRIES_A_SECOND, RETRIES_AT_ONCE, ticker.read());
        Caffeine<Object, Object> recent = Caffeine.newBuilder()
                .maximumSize(MOST_REMEMBERED)
                .expireAfterAccess(MEMORY)
                .ticker(ticker::read);
        addressesThatMissed = recent.build();
        timesTurnedAway = recent.build();
    }

    boolean isPlentiful() {
        return misses.left(ticker.read()) > MISSES_AT_ONCE / 2.0;
    }

    /** Whether a key may be looked up for this address. */
    boolean allows(String address) {
        return isPlentiful() || (misses.left(ticker.read()) > 0 && addressesThatMissed.getIfPresent(address) == null);
    }

    /** For a key that {@link #allows} turned away. The emptier the second budget, the more tries a key needs. */
    boolean allowsRetry(String key) {
        int tries = timesTurnedAway.get(key, fresh -> new AtomicInteger()).incrementAndGet();
        synchronized (retries) {
            double left = retries.left(ticker.read());
            if (left < 1 || tries < 2 + RETRIES_AT_ONCE - Math.ceil(left)) {
                return false;
            }
            retries.spend(ticker.read());
        }
        timesTurnedAway.invalidate(key);
        return true;
    }

    /** @param address null if the directory failed, for which no client is to blame */
    void charge(@Nullable String address) {
        misses.spend(ticker.read());
        if (address != null) {
            addressesThatMissed.put(address, true);
        }
    }
}
