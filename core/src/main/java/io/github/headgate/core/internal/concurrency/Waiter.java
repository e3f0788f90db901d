package io.github.headgate.core.internal.concurrency;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A call that waits for a permit. Its owner keeps the timer. Safe for any thread. */
public final class Waiter {

    private final ConcurrencyLimiter limiter;
    private final Consumer<@Nullable HeldPermit> callback;
    final RankedCall ranked;
    final long since;
    final long deadline;

    /** Guarded by the limiter's lock. */
    boolean waiting;

    /** Set under that lock by the thread that then runs the callback. */
    @Nullable
    HeldPermit permit;

    Waiter(
            ConcurrencyLimiter limiter,
            RankedCall ranked,
            long since,
            long deadline,
            Consumer<@Nullable HeldPermit> callback) {
        this.limiter = limiter;
        this.ranked = ranked;
        this.since = since;
        this.deadline = deadline;
        this.callback = callback;
    }

    /**
     * Refuses the call if its time is up. Call it once after {@code enqueue}, and then as it asks.
     *
     * @return the nanoseconds until the next call, or 0 if the wait is over
     */
    public long poll() {
        return limiter.poll(this);
    }

    /** True if the callback will never run. If false, it has run or is about to, and its permit must be released. */
    public boolean cancel() {
        return limiter.cancel(this);
    }

    void runCallback() {
        try {
            callback.accept(permit);
        } catch (RuntimeException e) {
            if (permit != null) {
                permit.release();
            }
            throw e;
        }
    }
}
