package io.github.headgate.core.internal.concurrency;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs waiters' callbacks in a loop, so that one which releases its permit at once does not deepen the stack. */
final class Callbacks {

    /** Set while this thread is in the loop. */
    private static final ThreadLocal<@Nullable Deque<Waiter>> PENDING = new ThreadLocal<>();

    private Callbacks() {}

    /** A callback that throws loses its permit. The others still run, and the first exception is then passed on. */
    static void run(List<Waiter> finished) {
        if (finished.isEmpty()) {
            return;
        }
        Deque<Waiter> outer = PENDING.get();
        if (outer != null) {
            outer.addAll(finished);
            return;
        }
        Deque<Waiter> pending = new ArrayDeque<>(finished);
        PENDING.set(pending);
        RuntimeException failure = null;
        try {
            while (!pending.isEmpty()) {
                try {
                    pending.remove().runCallback();
                } catch (RuntimeException e) {
                    failure = failure == null ? e : failure;
                }
            }
        } finally {
            PENDING.remove();
        }
        if (failure != null) {
            throw failure;
        }
    }
}
