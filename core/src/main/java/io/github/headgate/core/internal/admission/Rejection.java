package io.github.headgate.core.internal.admission;

import java.time.Duration;
import java.util.List;

/**
 * What to tell a refused client.
 *
 * @param policies all that refuse for a reason of this kind, most specific first. The first is the one to name
 * @param limits the same, but with each rate limit under the name of its slowest window, as in the IETF headers
 * @param limit the size of the limit that is named: a window's burst, a quota, places or permits; otherwise 0
 * @param retryAfter the longest wait of them all, in whole seconds
 * @param detail what is wrong with a refused body; otherwise empty
 */
public record Rejection(
        Reason reason, List<String> policies, List<String> limits, long limit, Duration retryAfter, String detail) {

    public String policy() {
        return policies.get(0);
    }
}
