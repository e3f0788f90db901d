package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.statistics.AffectedRequests;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A request that waits for a place, a turn or a permit. It holds no thread: the request's own scheduler keeps the time,
 * and is where it goes on, since it may be woken under another request's locks.
 */
final class Wait implements Steps.Awaited {

    final Claim claim;
    final String client;

    private final Round round;
    private final Limit[] limits;
    private final @Nullable Wait before;
    private final long since;

    /** Written under the ticket's monitor and this one's, which also guards the timer. */
    private boolean closed;

    private @Nullable Future<?> timer;

    /** Whether a round is finding out if the wait is over. */
    private boolean looking;

    /** @param limits those to claim again when it is woken */
    Wait(Claim claim, Limit[] limits, @Nullable Wait before) {
        this.claim = claim;
        this.round = claim.round;
        this.client = round.request.clientName();
        this.limits = limits;
        this.before = before;
        this.since = round.state().ticker.read();
    }

    /** False if the queue will not have it. */
    boolean begin() {
        Waits waits = round.state().waits;
        if (!waits.tryTakePlace(this)) {
            closed = true;
            return false;
        }
        try {
            if (!claim.enqueue(this)) {
                closed = true;
                waits.remove(this);
                return false;
            }
        } catch (RuntimeException | LinkageError fault) {
            waits.remove(this);
            throw fault;
        }
        round.ticket.suspend();
        round.ticket.awaited = this;
        countAsWaiting(1);
        waits.add(this);
        if (firstFor(claim.limit) == this) {
            claim.limit.policy.policy().note(AffectedRequests.Effect.WAITED, round.request);
        }
        round.request.onWait();
        return true;
    }

    /** A limiter has a queue of its own, which it reports. */
    private void countAsWaiting(int change) {
        if (!(claim instanceof PermitClaim)) {
            claim.limit.policy.policy().state().waiting.addAndGet(change);
        }
    }

    boolean isOpenFor(Limit limit) {
        return !closed && claim.limit.equals(limit);
    }

    @Nullable
    Wait firstFor(Limit limit) {
        Wait first = null;
        for (Wait each = this; each != null; each = each.before) {
            first = each.claim.limit.equals(limit) ? each : first;
        }
        return first;
    }

    /** A request that two in-flight limits send back and forth has no more time than one that stays. */
    long nanosWaitedBefore() {
        return since - Objects.requireNonNull(firstFor(claim.limit)).since;
    }

    /** Replaces the timer. Safe under any lock, as are {@link #wake} and {@link #refuse}. */
    synchronized void setTimer(long nanos, Runnable task) {
        cancelTimer();
        if (!closed) {
            timer = schedule(task, nanos);
        }
    }

    private @Nullable Future<?> schedule(Runnable task, long nanos) {
        try {
            return Objects.requireNonNull(round.request.scheduler()).schedule(task, Math.max(0, nanos));
        } catch (RejectedExecutionException shuttingDown) {
            refuse(Reason.STOPPING);
            return null;
        }
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
        }
    }

    void wake() {
        Steps.resume(round.ticket, () -> {
            if (!closed && !looking) {
                looking = true;
                new Round(round.ticket, round.request, round.plan, round.phase, this).run(limits);
            }
        });
    }

    /** A turn or a permit has come, whereas a request that waits for a place keeps its position until it has one. */
    void onRoundStarted() {
        if (!(claim instanceof PlaceClaim)) {
            close();
        }
    }

    /** There is still no room. */
    void goOn(Claim latest) {
        looking = false;
        latest.enqueue(this);
    }

    void refuse(Reason reason) {
        Steps.resume(round.ticket, () -> refuseNow(reason));
    }

    /** Under the ticket's monitor. The ticket ends, and so closes this. */
    void refuseNow(Reason reason) {
        if (!closed) {
            claim.refusal = reason;
            if (!claim.isTaken()) {
                round.ticket.add(claim);
            }
            round.ticket.refuse(reason);
        }
    }

    /** Refuses the request if it is still waiting by then. */
    @SuppressWarnings("FutureReturnValueIgnored") // The process ends soon after.
    void stopIn(long nanos) {
        schedule(() -> refuse(Reason.STOPPING), nanos);
    }

    /** It is safe to repeat. */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            cancelTimer();
        }
        claim.leaveQueue();
        countAsWaiting(-1);
        round.state().waits.remove(this);
    }
}
