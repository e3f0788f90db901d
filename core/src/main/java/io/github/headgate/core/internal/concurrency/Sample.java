package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.signal.Outcome;

/**
 * One attempt at the upstream.
 *
 * @param busy whether half the limit was in use when its request was admitted
 */
record Sample(Outcome outcome, long latencyNanos, boolean busy) {}
