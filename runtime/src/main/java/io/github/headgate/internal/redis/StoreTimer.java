package io.github.headgate.internal.redis;

import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.TimerTask;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Every timeout and every quick background task of the store. */
final class StoreTimer implements AutoCloseable {

    private static final long PRECISION_MILLIS = 5;

    private record Task(Runnable action) implements TimerTask {
        @Override
        public void run(Timeout due) {
            action.run();
        }
    }

    // A wheel takes no lock, and Lettuce's own ticks too slowly for a timeout of a tenth of a second.
    private final HashedWheelTimer wheel = new HashedWheelTimer(
            new DefaultThreadFactory("headgate-redis-timer", true), PRECISION_MILLIS, TimeUnit.MILLISECONDS);

    /** Null once the timer is closed, and then the task never runs. The first task starts the thread, which blocks. */
    @Nullable
    Timeout schedule(Runnable task, long nanos) {
        try {
            return wheel.newTimeout(new Task(task), nanos, TimeUnit.NANOSECONDS);
        } catch (IllegalStateException closed) {
            return null;
        }
    }

    void repeat(Runnable task, Duration period) {
        schedule(
                () -> {
                    repeat(task, period);
                    task.run();
                },
                period.toNanos());
    }

    /** Gives the call, which now fails with a {@link TimeoutException} unless it ends in time. */
    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling cannot fail.
    <T> CompletableFuture<T> limit(CompletableFuture<T> call, long nanos) {
        Timeout timeout = schedule(() -> call.completeExceptionally(new TimeoutException()), nanos);
        if (timeout == null) {
            call.completeExceptionally(new TimeoutException());
        } else {
            call.whenComplete((value, failure) -> timeout.cancel());
        }
        return call;
    }

    <T> T await(CompletableFuture<T> call, Duration timeout) throws InterruptedException, ExecutionException {
        return limit(call, timeout.toNanos()).get();
    }

    /** What is still scheduled runs now, so that nobody waits for a timeout that would never come. */
    @Override
    public void close() {
        for (Timeout left : wheel.stop()) {
            if (left.task() instanceof Task task) {
                task.run(left);
            }
        }
    }
}
