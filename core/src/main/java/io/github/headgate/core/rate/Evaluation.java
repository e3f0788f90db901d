package io.github.headgate.core.rate;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the rate limits found for one request.
 *
 * @deprecated Only the deprecated methods of {@link RateLimitEngine} use it.
 */
@Deprecated
public sealed interface Evaluation {

    /** The dry policies that would have refused, most specific first. */
    List<String> wouldReject();

    /**
     * The request may pass.
     *
     * @param quota the live window with the least remaining; null when no live rule applies
     * @param remaining how many more requests that window would pass now
     * @param fullInNanos the time until that window's bucket is full
     */
    record Admitted(@Nullable Quota quota, long remaining, long fullInNanos, List<String> wouldReject)
            implements Evaluation {

        public static final Admitted UNLIMITED = new Admitted(null, 0, 0, List.of());
    }

    /**
     * A live rule refuses the request, and nothing was spent.
     *
     * @param quota the slowest refusing window of the first refusing rule
     * @param waitNanos the longest wait of all refusing rules
     * @param violated every live policy that refuses, most specific first
     */
    record Limited(Quota quota, long waitNanos, List<String> violated, List<String> wouldReject)
            implements Evaluation {}

    /** The rules passed, but {@link Terms#openGate} did not, and nothing was spent. */
    record GateClosed(List<String> wouldReject) implements Evaluation {}

    /** The policy needs the shared store, which is unreachable, and {@code on-failure} is {@code deny}. */
    record Unavailable(String policy, List<String> wouldReject) implements Evaluation {}
}
