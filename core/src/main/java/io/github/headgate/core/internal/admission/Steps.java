package io.github.headgate.core.internal.admission;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries a decision on after it has had to wait: on the request's scheduler, and under its ticket's monitor. */
final class Steps {

    /** Something that the decision waits for, and gives up if the request ends. */
    interface Awaited {
        void close();
    }

    private Steps() {}

    /** Goes on once the request has an answer that it may give up. A failure is a fault. */
    static <T extends @Nullable Object> void await(Ticket ticket, CompletableFuture<T> answer, Consumer<T> next) {
        synchronized (ticket) {
            ticket.awaited = () -> answer.cancel(false);
            after(ticket, answer, false, (value, fault) -> {
                if (!ticket.isEnded()) {
                    next.accept(answer.join());
                }
            });
        }
    }

    /**
     * Goes on at once if the answer is there, and otherwise later, even if the request has ended by then.
     *
     * @param aside whether the decision does not depend on it, and so neither waits for it nor fails with it
     */
    @SuppressWarnings("FutureReturnValueIgnored") // A fault in a later step goes to the pending decision.
    static <T extends @Nullable Object> void after(
            Ticket ticket,
            CompletableFuture<T> answer,
            boolean aside,
            BiConsumer<@Nullable T, @Nullable Throwable> next) {
        if (answer.isDone() && !answer.isCompletedExceptionally()) {
            next.accept(answer.join(), null);
        } else if (aside) {
            answer.whenComplete((value, fault) ->
                    resume(ticket, () -> runAside(ticket, () -> next.accept(value, fault))));
        } else {
            ticket.suspend();
            answer.whenComplete((value, fault) -> resume(ticket, () -> next.accept(value, fault)));
        }
    }

    /** Runs a step whose fault is reported, and changes nothing for the request. */
    static void runAside(Ticket ticket, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | LinkageError fault) {
            ticket.plan.engine.state().faults.accept(fault);
        }
    }

    /** Has a later step run. Safe under any lock if the request has a scheduler. */
    @SuppressWarnings("FutureReturnValueIgnored") // The step is never cancelled, and reports its own fault.
    static void resume(Ticket ticket, Runnable step) {
        RequestScheduler scheduler = ticket.request().scheduler();
        try {
            if (scheduler == null) {
                run(ticket, step);
            } else {
                scheduler.schedule(() -> run(ticket, step), 0);
            }
        } catch (RejectedExecutionException shuttingDown) {
            ForkJoinPool.commonPool().execute(() -> run(ticket, step));
        }
    }

    private static void run(Ticket ticket, Runnable step) {
        CompletableFuture<?> decided;
        Throwable fault = null;
        synchronized (ticket) {
            decided = ticket.deciding && !ticket.isEnded() ? ticket.pending() : null;
            try {
                step.run();
                decided = ticket.deciding ? null : decided;
            } catch (RuntimeException | LinkageError e) {
                fault = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
                if (decided != null) {
                    ticket.abandon(fault);
                }
            }
        }
        // With no lock held, since the request goes on from here.
        if (fault == null) {
            if (decided != null) {
                decided.complete(null);
            }
        } else if (decided != null) {
            decided.completeExceptionally(fault);
        } else {
            ticket.plan.engine.state().faults.accept(fault);
        }
    }
}
