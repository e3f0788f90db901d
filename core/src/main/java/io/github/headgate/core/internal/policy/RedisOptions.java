package io.github.headgate.core.internal.policy;

import java.time.Duration;

/** How the shared store is used. */
public record RedisOptions(String keyPrefix, Duration timeout, OnFailure onFailure) {

    public static final RedisOptions DEFAULTS = new RedisOptions("headgate", Duration.ofMillis(100), OnFailure.LOCAL);

    /** What becomes of requests while Redis is unreachable. */
    public enum OnFailure {
        LOCAL,
        ALLOW,
        DENY
    }
}
