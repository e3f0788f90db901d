package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.concurrency.Waiter;
import io.github.headgate.core.internal.traffic.Call;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A claim on a permit of a concurrency limiter. A limiter can only be tested by asking it for one. */
final class PermitClaim extends Claim {

    final PermitLimit permitLimit;
    final Call call;

    /** Whether each instance of the service has a limiter too. This one then only holds {@code max-limit}. */
    final boolean leavesItToInstances;

    private final ConcurrencyLimiter limiter;

    /** It stays after its release, since outcomes may still be reported to it. */
    @Nullable
    HeldPermit permit;

    private boolean tested;
    private @Nullable Waiter waiter;

    /** Completed by the limiter on any thread, or with null once the permit is no longer wanted here. */
    private @Nullable CompletableFuture<@Nullable HeldPermit> grant;

    PermitClaim(PermitLimit limit, Round round) {
        super(limit, round);
        permitLimit = limit;
        limiter = limit.limiterFor(round.request);
        leavesItToInstances =
                limit.instance == null && limit.options.limitsInstances() && round.request.isLoadBalanced();
        call = round.state().calls.describe(round.plan, limit.policy, round.request);
        if (round.claimThatWaitedFor(limit) instanceof PermitClaim earlier && earlier.grant != null) {
            permit = earlier.grant.getNow(null);
            earlier.grant = null;
        }
    }

    /** The finding stands while the store answers, which is asked to spend by it. */
    @Override
    void test(long nanos) {
        if (tested) {
            return;
        }
        tested = true;
        if (round.isForecast()) {
            int room = leavesItToInstances ? permitLimit.options.maxLimit() : limiter.limit();
            boolean mayWait = call.maxWaitNanos() > 0 && !leavesItToInstances;
            refusal = limiter.inFlight() < room || mayWait ? null : Reason.SHED;
            return;
        }
        if (permit == null) {
            permit = leavesItToInstances
                    ? limiter.tryAcquireUpToMax()
                    : limiter.tryAcquire(round.hasWaitedFor(limit) ? call.withoutWait() : call);
        }
        // Once for each limiter, so that two full ones cannot keep a request for ever.
        waits = permit == null && call.maxWaitNanos() != 0 && !leavesItToInstances && !round.hasWaitedFor(limit);
        refusal = permit != null || waits ? null : Reason.SHED;
    }

    @Override
    void endRound() {
        if (!isTaken() && permit != null) {
            permit.release();
            permit = null;
        }
    }

    @Override
    void end(boolean paid, Receipt receipt) {
        Objects.requireNonNull(permit).release();
    }

    /** A turn is kept, or the request could be made to wait for another with the permit in hand. */
    @Override
    boolean keepsWhileWaiting(Claim other) {
        return other instanceof PlaceClaim || (other instanceof RateClaim own && own.rate.maxWaitNanos > 0);
    }

    @Override
    boolean enqueue(Wait wait) {
        CompletableFuture<@Nullable HeldPermit> answer = new CompletableFuture<>();
        grant = answer;
        waiter = limiter.enqueue(call, granted -> {
            if (granted == null) {
                wait.refuse(Reason.SHED);
            } else if (answer.complete(granted)) {
                wait.wake();
            } else {
                granted.release();
            }
        });
        if (waiter != null) {
            poll(waiter, wait);
        }
        return waiter != null;
    }

    private static void poll(Waiter waiter, Wait wait) {
        long nanos = waiter.poll();
        if (nanos > 0) {
            wait.setTimer(nanos, () -> poll(waiter, wait));
        }
    }

    @Override
    void leaveQueue() {
        if (waiter != null) {
            waiter.cancel();
        }
        HeldPermit unused = grant == null || grant.complete(null) ? null : grant.getNow(null);
        if (unused != null) {
            unused.release();
        }
    }

    /** A request that is forwarded to another service needs that one's permit too. */
    @Override
    boolean covers(Limit other, RequestView request) {
        return !ended
                && other instanceof PermitLimit that
                && limit.id.equals(that.id)
                && limiter.equals(that.limiterFor(request));
    }

    @Override
    long size() {
        return limiter.limit();
    }
}
