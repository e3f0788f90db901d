package io.github.headgate.core.internal.capacity;

/**
 * How one call to a congested endpoint ended. Times are nanoseconds.
 *
 * @param work the endpoint's baseline, or 0 if the call failed
 * @param level how many were in flight under the limit once it was sent; 0 if it was sent before the limit
 * @param filledLimit whether it took the last place
 */
record Answer(double work, double latency, double patience, int level, boolean filledLimit) {}
