package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.traffic.LimitedEndpointOrClient;
import java.util.List;

/**
 * One limiter at one moment.
 *
 * @param limit from {@code min-limit} to {@code max-limit}
 * @param limiting false while {@code capacity} sees no reason to limit, and so allows {@code max-limit}
 * @param maxWaitNanos how long the latest request was allowed to wait, or would have been
 * @param shedding whether the overload has lasted, so that most of the excess is refused without a wait
 */
public record LimiterSnapshot(
        int limit,
        boolean limiting,
        int inFlight,
        int waiting,
        long maxWaitNanos,
        boolean shedding,
        String reason,
        List<LimitedEndpointOrClient> groups) {}
