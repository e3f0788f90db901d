package io.github.headgate.internal.redis;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Holds the connection that requests use. Failures in a row open the circuit, and a write that succeeds closes it. */
final class CircuitBreaker {

    /** More than one, so that a single slow reply does not switch every request to the fallback. */
    private static final int FAILURES_TO_OPEN = 3;

    /** Either a connection or the reason that there is none. */
    private record State(
            @Nullable RedisConnection connection, @Nullable String problem) {}

    private volatile State state = new State(null, "not connected yet");
    private final AtomicInteger failuresInARow = new AtomicInteger();

    @Nullable
    RedisConnection connection() {
        return state.connection();
    }

    @Nullable
    String problem() {
        return state.problem();
    }

    void succeeded() {
        if (failuresInARow.get() != 0) {
            failuresInARow.set(0);
        }
    }

    void failed(Throwable failure) {
        if (failuresInARow.incrementAndGet() == FAILURES_TO_OPEN) {
            open(failure);
        }
    }

    synchronized void open(Throwable failure) {
        state = new State(null, describe(failure));
    }

    static String describe(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        return cause instanceof TimeoutException ? "no answer within the timeout" : cause.toString();
    }

    synchronized void close(RedisConnection connection) {
        failuresInARow.set(0);
        state = new State(connection, null);
    }

    /** Leaves an open circuit open. */
    synchronized void replace(RedisConnection connection) {
        if (state.connection() != null) {
            state = new State(connection, null);
        }
    }
}
