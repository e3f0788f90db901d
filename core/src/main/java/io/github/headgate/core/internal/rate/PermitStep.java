package io.github.headgate.core.internal.rate;

import java.util.List;

/**
 * Takes a request's concurrency permits. It runs under the locks of the request's rate limits, after all have passed and
 * before any is spent, so a shed request spends nothing and a limited one takes no permit. It must be quick.
 */
@FunctionalInterface
public interface PermitStep {

    /** Takes all or none. {@code overDryLimits} are the dry-run policies whose rate limits would have refused. */
    boolean tryAcquirePermits(List<String> overDryLimits);
}
