package io.github.headgate.core.internal.policy;

import io.github.headgate.core.internal.traffic.Call;

/**
 * A concurrency limit's {@code max-wait} and {@code steer}, for which its released options have no room.
 *
 * @param maxWaitNanos or {@link Call#AUTOMATIC} if none is stated
 */
public record WaitAndSteerOptions(long maxWaitNanos, boolean steer) {

    public static final WaitAndSteerOptions DEFAULTS = new WaitAndSteerOptions(Call.AUTOMATIC, false);
}
