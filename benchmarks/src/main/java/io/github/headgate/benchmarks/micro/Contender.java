package io.github.headgate.benchmarks.micro;

import io.github.headgate.core.internal.policy.Window;
import java.time.Duration;

/** The limiters that are compared. Each holds at most a million keys. */
public enum Contender {
    HEADGATE,
    /** Forgets idle keys, as Headgate does. */
    BUCKET4J,
    /** Keeps idle keys until the cache is full, which saves a look at the clock. */
    BUCKET4J_NO_EXPIRY;

    KeyedLimiter allowing(long requestsPerDay) {
        return this == HEADGATE
                ? new HeadgateLimiter(1, new Window(requestsPerDay, Duration.ofDays(1)))
                : new Bucket4jLimiter(requestsPerDay, Duration.ofDays(1), this == BUCKET4J);
    }
}
