package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.concurrency.Waiter;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.waiting.RequestScheduler;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One request's wait in a limiter's queue. It holds no thread: the request's own scheduler keeps the time, and is where
 * the request goes on, since a limiter may grant a permit under another request's locks.
 */
final class PermitWait {

    private final RequestScheduler scheduler;
    private final CompletableFuture<@Nullable HeldPermit> result = new CompletableFuture<>();
    private volatile @Nullable Future<?> timer;

    private PermitWait(RequestScheduler scheduler) {
        this.scheduler = scheduler;
    }

    /**
     * Null if the request is refused at once. Otherwise the future gives a permit, or null when the time is up or the
     * ticket is closed. It never fails.
     */
    static @Nullable CompletableFuture<@Nullable HeldPermit> start(
            ConcurrencyLimiter limiter, AppliedPolicy applied, Ticket ticket) {
        RequestScheduler scheduler = ticket.request().scheduler();
        if (scheduler == null || ticket.isClosed()) {
            return null;
        }
        PermitWait wait = new PermitWait(scheduler);
        Waiter waiter = limiter.enqueue(Objects.requireNonNull(applied.call), wait::deliver);
        if (waiter == null) {
            return null;
        }
        applied.policy.note(AffectedRequests.Effect.WAITED, ticket);
        CompletableFuture<@Nullable HeldPermit> ended = wait.result.handle((permit, cancelled) -> {
            waiter.cancel();
            wait.cancelTimer();
            return permit;
        });
        ticket.cancelOnClose(wait.result);
        wait.poll(waiter);
        return ended;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The hand-over cannot fail, and is never cancelled.
    private void deliver(@Nullable HeldPermit permit) {
        Runnable handOver = () -> {
            if (!result.complete(permit) && permit != null) {
                permit.release(); // The client left in the meantime.
            }
        };
        try {
            scheduler.schedule(handOver, 0);
        } catch (RejectedExecutionException shuttingDown) {
            result.complete(null);
            handOver.run();
        }
    }

    private void poll(Waiter waiter) {
        long nanos = waiter.poll();
        if (nanos == 0) {
            return;
        }
        try {
            timer = scheduler.schedule(() -> poll(waiter), nanos);
        } catch (RejectedExecutionException shuttingDown) {
            result.complete(null);
        }
        if (result.isDone()) {
            cancelTimer();
        }
    }

    private void cancelTimer() {
        Future<?> pending = timer;
        if (pending != null) {
            pending.cancel(false);
        }
    }
}
