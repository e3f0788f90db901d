package io.github.headgate.core.internal.shared;

import io.github.headgate.core.internal.policy.RedisOptions;

/**
 * How an instance decides by itself while the shared store does not answer.
 *
 * @param instances the last known size of the fleet; at least one
 */
public record Outage(RedisOptions.OnFailure onFailure, int instances) {

    public boolean allows() {
        return onFailure == RedisOptions.OnFailure.ALLOW;
    }

    public boolean denies() {
        return onFailure == RedisOptions.OnFailure.DENY;
    }

    /** The part of a limit that this instance may use. */
    public long shareOf(long limit) {
        return Math.max(1, limit / instances);
    }
}
