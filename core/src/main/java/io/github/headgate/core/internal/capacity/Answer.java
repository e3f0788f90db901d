package io.github.headgate.core.internal.capacity;

/**
 * How one call to a congested endpoint ended. Times are nanoseconds.
 *
 * @param work what the upstream got done: the endpoint's baseline, or 0 if the call was given up on
 * @param spread the endpoint's {@link Baseline#spread}
 * @param underLimit whether it was sent under the limit
 * @param filledLimit whether it then took the last free place
 * @param level the calls that now hold a place
 * @param earlier the others in flight, which were sent before the limit
 * @param round how long it takes until the calls in flight have been replaced: the slowest endpoint's latency
 */
record Answer(
        double work,
        double spread,
        double latency,
        double patience,
        boolean underLimit,
        boolean filledLimit,
        int level,
        int earlier,
        double round) {

    boolean isLost() {
        return work == 0;
    }
}
