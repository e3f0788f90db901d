package io.github.headgate.spi;

import java.time.Duration;
import java.util.List;

/**
 * Why a request is refused.
 *
 * <p><b>Application API.</b>
 *
 * @param policy the most specific policy that refuses
 * @param violatedPolicies all that refuse, starting with {@code policy}
 * @param status the HTTP status of the answer
 * @param limit the refusing window's burst, the quota's limit, the current concurrency limit, or else 0
 * @param retryAfter whole seconds, at least one
 * @param id by which operators can look this refusal up; empty if the application has made it
 */
public record Refusal(
        Kind kind,
        String policy,
        List<String> violatedPolicies,
        int status,
        long limit,
        Duration retryAfter,
        String id) {

    /** With no id. */
    public Refusal(
            Kind kind, String policy, List<String> violatedPolicies, int status, long limit, Duration retryAfter) {
        this(kind, policy, violatedPolicies, status, limit, retryAfter, "");
    }

    public enum Kind {
        /** The client is over a rate limit, a quota or an in-flight limit. With status 401 it is not the consumer that a policy requires, with 403 it is banned, and with 400, 408 or 413 a policy cannot take its body. */
        LIMITED,
        /** The upstream is at its concurrency limit. */
        SHED,
        /** Redis is unreachable and {@code on-failure} is {@code deny}, a required consumer cannot be looked up, or there is no
         * memory for the body. */
        UNAVAILABLE
    }
}
