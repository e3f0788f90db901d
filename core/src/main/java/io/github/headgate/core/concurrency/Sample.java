package io.github.headgate.core.concurrency;

import io.github.headgate.core.signal.Outcome;

/**
 * One attempt at the upstream.
 *
 * @param busy whether at least half the limit was in flight when its request was admitted
 */
record Sample(Outcome outcome, long latencyNanos, boolean busy) {}
