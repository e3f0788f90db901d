package io.github.headgate.core.rate;

import java.util.List;

/**
 * The factors, dry runs and concurrency permits that go with a check of rate limits.
 *
 * @deprecated Only the deprecated methods of {@link RateLimitEngine} use it.
 */
@Deprecated
@FunctionalInterface
public interface Terms {

    /** Every quota as written, and nothing else to ask. */
    Terms PLAIN = policy -> 1.0;

    /** The share of its quota that a policy gives at present; above zero. */
    double factorFor(String policy);

    /** Whether a live policy is to be treated as a dry run for now. */
    default boolean isSuspended(String policy) {
        return false;
    }

    /**
     * Takes the permits, once every live rule has passed and before any is spent. Locks are held, so it must be quick.
     *
     * @param wouldReject the dry policies that would have refused
     */
    default boolean openGate(List<String> wouldReject) {
        return true;
    }
}
