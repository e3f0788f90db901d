package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.hold.InFlightOptions;
import io.github.headgate.core.internal.policy.StagedPolicy;
import io.github.headgate.core.internal.remote.StoredKeys;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.waiting.RequestScheduler;
import io.github.headgate.core.policy.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Takes a request's place under one in-flight limit, waiting for it if the limit allows that. */
record InFlightStage(Ticket ticket, Holdings holdings, AppliedPolicy applied, StagedPolicy.InFlightLimit limit) {

    /** Completes when the request has the place or is refused, or when its client has left. */
    CompletableFuture<?> take() {
        InFlightOptions options = limit.options();
        RequestView request = ticket.request();
        long maxWait =
                applied.dryRun ? 0 : applied.allowedWait(options.maxWait().toNanos(), request);
        Hold hold = ask(ticket.pipeline, request, applied.policy, limit, 1, maxWait > 0);
        holdings.add(hold);
        RequestScheduler scheduler = request.scheduler();
        if (hold.answer().isDone() || scheduler == null) {
            return hold.answer().thenAccept(this::conclude);
        }
        hold.whenQueued(() -> limitWait(hold, scheduler, maxWait));
        // On its own scheduler, or each request that a later stage refuses would run the next one's stages inside its
        // own.
        return hold.answer().thenAcceptAsync(this::conclude, task -> resume(scheduler, task));
    }

    static Hold ask(
            Pipeline pipeline,
            RequestView request,
            ActivePolicy policy,
            StagedPolicy.InFlightLimit limit,
            long places,
            boolean mayWait) {
        InFlightOptions options = limit.options();
        return pipeline.open()
                .holds()
                .ask(
                        StoredKeys.keyOf(limit.name(), options.selectors(), request),
                        places,
                        limit.placesFor(request),
                        mayWait,
                        options.store() == Store.REDIS ? policy.sharedHolds() : null);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The stage's own future gets the outcome.
    private static void resume(RequestScheduler scheduler, Runnable task) {
        scheduler.schedule(task, 0);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling the timer cannot fail.
    private void limitWait(Hold hold, RequestScheduler scheduler, long nanos) {
        applied.policy.state.countAsWaitingUntil(hold.answer());
        applied.policy.note(AffectedRequests.Effect.WAITED, ticket);
        Future<?> timer = scheduler.schedule(hold::giveUp, nanos);
        hold.answer().thenRun(() -> timer.cancel(false));
    }

    private void conclude(Hold.Result result) {
        if (result == Hold.Result.GRANTED || ticket.isClosed()) {
            return;
        }
        if (applied.dryRun) {
            applied.wouldRefuse = true;
        } else if (result == Hold.Result.DENIED) {
            ticket.refuse(Ticket.State.STORE_UNREACHABLE, null, List.of(applied.policy.name), 0);
        } else {
            ticket.refuse(
                    Ticket.State.OVER_IN_FLIGHT, null, List.of(applied.policy.name), limit.placesFor(ticket.request()));
        }
    }
}
