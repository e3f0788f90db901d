package io.github.headgate.core.internal.law;

import io.github.headgate.core.signal.Outcome;

/**
 * One attempt at the upstream.
 *
 * @param level how many requests were in flight when its request was admitted, that one included
 * @param busy whether that was at least half the limit
 */
public record Sample(Outcome outcome, long latencyNanos, int level, boolean busy) {}
