package io.github.headgate.core.internal.shared;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Where a fleet keeps the counts that it shares. No method blocks. Operations reach the store in the order in which they
 * are given, unless one is sent again. Each hears exactly once, within the store's timeout, whether it was answered.
 */
public interface SharedStore {

    /** How often the background tasks run, and so how long a place that another instance frees may go unnoticed. */
    Duration TICK = Duration.ofMillis(50);

    /** Null while the store is reachable. */
    @Nullable
    Outage outage();

    /** What applies to a request that got no answer, whether or not that began an outage. */
    Outage fallback();

    /**
     * One request's round trip: tests all operations, and spends only if all that are live pass. On a sharded store that
     * holds for each shard by itself. The future completes once each operation has heard, and never fails.
     */
    CompletableFuture<?> exchange(List<Operation> operations);

    /** Queues an operation that nobody waits for. It goes with the next call, or within a second. Safe under any lock. */
    void post(Operation operation);

    /** Sends what has been posted. */
    void flush();

    /** Whether the store may drop a budget early, for want of memory. Operations then say what is known of it here. */
    boolean mayEvict();

    /** Refills a key for the whole fleet, and tells whether it was held. The future may fail. */
    CompletableFuture<Boolean> forget(String policy, String key);

    /** Passes an upstream's wish for a pause to the other instances. */
    void announceBackoff(String policy, String service, Duration wait);

    /** How long a lease may be used; zero switches leases off. */
    Duration leaseLife();

    /** Runs a quick task after the delay. */
    void schedule(Runnable task, Duration delay);

    /** Runs a quick task at each {@link #TICK}. */
    void onTick(Runnable task);
}
