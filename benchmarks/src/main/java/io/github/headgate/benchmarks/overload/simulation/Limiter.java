package io.github.headgate.benchmarks.overload.simulation;

import io.github.headgate.benchmarks.overload.scenario.Scenario;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.policy.Ticker;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A limiter under test, in one gateway. */
public interface Limiter {

    /** All that a gateway knows of a request. */
    record Request(String path, long client, Priority priority, long timeoutNanos) {}

    /** Null if there is no room now. */
    @Nullable
    Permit tryAcquire(Request request);

    /** Lets the request wait, after {@link #tryAcquire} has failed. Null if it is refused at once. */
    default @Nullable Wait enqueue(Request request, Consumer<@Nullable Permit> callback) {
        return null;
    }

    /** The limit or the factor, for plots. */
    double setting();

    /** Exactly one of its methods is called. */
    @FunctionalInterface
    interface Permit {
        void finish(boolean success, long latencyNanos);

        default void callerLeft(long elapsedNanos) {}
    }

    /** {@code poll} gives the nanoseconds until it must be called again, or 0. */
    record Wait(LongSupplier poll, Runnable cancel) {}

    @FunctionalInterface
    interface Factory {
        Limiter create(Scenario scenario, Ticker ticker);
    }
}
