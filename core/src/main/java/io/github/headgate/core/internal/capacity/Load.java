package io.github.headgate.core.internal.capacity;

/**
 * The calls to congested endpoints at the moment of an answer.
 *
 * @param earlier those in flight that were sent before the limit
 * @param roundNanos how long it takes until the calls in flight have been replaced: the slowest endpoint's latency
 */
record Load(int inFlight, int earlier, double roundNanos, long now) {}
