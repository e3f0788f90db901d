package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.capacity.TrackedCall;
import io.github.headgate.core.internal.traffic.Call;
import org.jspecify.annotations.Nullable;

/**
 * A call that asks one limiter for a permit.
 *
 * @param rank its place among all permits; see {@link PriorityReserve}
 * @param queueRank the same, but also counting what {@code capacity} knows of its endpoint and its client
 * @param tracked null unless the algorithm is {@code capacity}
 */
record RankedCall(
        Call call, int rank, int queueRank, @Nullable TrackedCall tracked) {}
