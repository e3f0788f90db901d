package io.github.headgate.redis;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Lends the link to requests while Redis answers. Three failures in a row take it away; a heartbeat gives it back. */
final class Breaker {

    private static final int FAILURES_TO_OPEN = 3;

    /** Either a link or the reason that there is none. */
    private record State(@Nullable Link link, @Nullable String problem) {}

    private volatile State state = new State(null, "not connected yet");
    private final AtomicInteger failuresInARow = new AtomicInteger();

    @Nullable
    Link link() {
        return state.link();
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

    void open(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        state = new State(null, cause instanceof TimeoutException ? "no answer within the timeout" : cause.toString());
    }

    void close(Link link) {
        failuresInARow.set(0);
        state = new State(link, null);
    }
}
