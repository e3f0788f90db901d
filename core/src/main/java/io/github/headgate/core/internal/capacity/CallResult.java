package io.github.headgate.core.internal.capacity;

/**
 * How one call to a congested endpoint ended. Times are nanoseconds.
 *
 * @param work what the upstream got done: the endpoint's baseline, or 0 if the call was lost to a timeout or a
 *     departure
 * @param spread the endpoint's {@link Baseline#spread}
 * @param succeededUnderLimit whether it was sent under the limit, and succeeded
 * @param level how many were in flight once it was sent under the limit
 * @param filledLimit whether it took the last free place
 */
record CallResult(
        double work,
        double spread,
        double latency,
        double patience,
        boolean succeededUnderLimit,
        int level,
        boolean filledLimit) {

    boolean isLost() {
        return work == 0;
    }
}
