package io.github.headgate.core.internal.traffic;

import io.github.headgate.core.internal.policy.Priority;
import java.util.function.Supplier;

/**
 * One request, as a concurrency limiter sees it.
 *
 * @param fairShareKey the fingerprint of the {@code fair-share} selectors, if the policy has any
 * @param client a hash of the consumer, or else of the address
 * @param clientLabel the client as operators may see it. It is asked under no lock, and perhaps after the request ends
 * @param timeoutNanos the gateway's response timeout for the route; 0 if there is none
 * @param maxWaitNanos how long it may wait for a permit: {@link #AUTOMATIC}, or 0 if it will never be enqueued
 * @param queuedNanos how long it stood in the queue of a service's own server, before it came here
 */
public record Call(
        Priority priority,
        long fairShareKey,
        long client,
        Supplier<String> clientLabel,
        Endpoint endpoint,
        long timeoutNanos,
        long maxWaitNanos,
        long queuedNanos) {

    /** The wait that {@code capacity} finds for itself. With the other algorithms it is no wait. */
    public static final long AUTOMATIC = -1;

    /** A request of which nothing more is known, and which cannot wait. */
    public static Call of(Priority priority, long fairShareKey) {
        return new Call(priority, fairShareKey, fairShareKey, () -> "unknown", Endpoint.UNKNOWN, 0, 0, 0);
    }

    /** The same request, once it has had its one wait. */
    public Call withoutWait() {
        return new Call(priority, fairShareKey, client, clientLabel, endpoint, timeoutNanos, 0, 0);
    }
}
