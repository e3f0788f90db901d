package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.table.NamedWindow;

/**
 * Where a client stands in one window of a rate limit.
 *
 * @param limit the window's burst, for this client
 * @param remaining how many more requests it would pass
 * @param resetNanos from now: until the window is full, which may be past, or after a refusal until a request passes
 */
public record RateStanding(NamedWindow window, long limit, long remaining, long resetNanos) {}
