package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.capacity.TrackedCall;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.DepartureJudge;
import io.github.headgate.core.internal.traffic.WaitTimes;
import io.github.headgate.core.policy.Ticker;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Admits calls while there is room under its limit, and lets the others wait for a short time.
 *
 * <p>One monitor guards it all. Nothing under that monitor waits or calls out, so {@link #tryAcquire} may be used
 * under other locks. Waiters' callbacks run after it is released. It owns no thread and no timer.
 */
public final class ConcurrencyLimiter {

    /** A longer stated wait is cut to this day, so that sums of times cannot overflow. */
    private static final long LONGEST_WAIT_NANOS = 86_400_000_000_000L;

    private final Ticker ticker;
    private final PermitPool pool;
    private final WaitQueue queue = new WaitQueue();
    private final Backlog backlog = new Backlog();
    private final ServerQueue serverQueue = new ServerQueue();
    private final DepartureJudge departures = new DepartureJudge();
    private @Nullable RankedCall latest;

    public ConcurrencyLimiter(AdaptiveConcurrencyLimitOptions options, Ticker ticker) {
        this.ticker = ticker;
        this.pool = new PermitPool(this, options);
    }

    /** Keeps the permits, the waiters and as much of the limit as fits. Waiters get new room at the next release. */
    public synchronized void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        pool.reconfigure(fresh);
    }

    /** Counts a call that another limiter judges. Null only at {@code max-limit}. Report no outcome to the permit. */
    public synchronized @Nullable HeldPermit tryAcquireUpToMax() {
        return pool.tryTakeUpToMax();
    }

    /** Null if there is no room now. */
    public @Nullable HeldPermit tryAcquire(Call call) {
        long now = ticker.read();
        synchronized (this) {
            RankedCall ranked = pool.rank(call, now);
            latest = ranked;
            if (ranked.tracked() != null) {
                serverQueue.onCall(ranked.tracked(), call.queuedNanos(), now);
            }
            HeldPermit permit = isStale(ranked, now) ? null : pool.tryTake(ranked, now);
            if (permit != null && competesWithWaiters(ranked)) {
                backlog.onOvertaking(queue.size());
            }
            return permit;
        }
    }

    /** Whether it has stood too long in the server's queue. */
    private boolean isStale(RankedCall ranked, long now) {
        return ranked.tracked() != null
                && serverQueue.refuses(ranked.tracked(), ranked.call().queuedNanos(), now);
    }

    private boolean competesWithWaiters(RankedCall ranked) {
        TrackedCall tracked = ranked.tracked();
        return queue.size() > 0 && (tracked == null || tracked.isCongested() || !pool.isLimiting());
    }

    /**
     * Lets a call wait after {@link #tryAcquire} has failed. Hold no lock: this may run callbacks, its own included.
     *
     * @param callback gets a permit, or null for a refusal, exactly once unless the wait is cancelled
     * @return null if the call is refused at once; the callback then never runs
     */
    public @Nullable Waiter enqueue(Call call, Consumer<@Nullable HeldPermit> callback) {
        long now = ticker.read();
        Waiter waiter;
        List<Waiter> finished;
        synchronized (this) {
            waiter = join(pool.rank(call, now), callback, now);
            finished = serveWaiters(now);
        }
        Callbacks.run(finished);
        return waiter;
    }

    private @Nullable Waiter join(RankedCall ranked, Consumer<@Nullable HeldPermit> callback, long now) {
        WaitTimes times = waitTimes(ranked);
        if (times.most() <= 0
                || isStale(ranked, now)
                || (ranked.tracked() != null && ranked.tracked().isCutOff(now))) {
            return null;
        }
        if (backlog.onArrival(queue.size(), times, pool.isLimitKnown(), now)) {
            queue.shorten(pool.bindingLimit());
        }
        boolean shedding = backlog.isShedding(now);
        if (shedding && !queue.hasShortLineFor(ranked, pool.bindingLimit(), now)) {
            backlog.onRefusal(now);
            return null;
        }
        // While shedding, a waiter that better ranks keep passing should hear of it soon.
        Waiter waiter = new Waiter(this, ranked, now, now + (shedding ? times.harmless() : times.most()), callback);
        return queue.add(waiter) ? waiter : null;
    }

    private static WaitTimes waitTimes(RankedCall ranked) {
        long stated = ranked.call().maxWaitNanos();
        return stated == Call.AUTOMATIC && ranked.tracked() != null
                ? ranked.tracked().waitTimes()
                : WaitTimes.stated(Math.max(0, Math.min(LONGEST_WAIT_NANOS, stated)));
    }

    private List<Waiter> serveWaiters(long now) {
        if (queue.size() > 0) {
            queue.serve(oldest -> backlog.servesNewestFirst(now - oldest.since), ranked -> pool.tryTake(ranked, now));
        }
        return queue.takeFinished();
    }

    long poll(Waiter waiter) {
        long now = ticker.read();
        long next;
        List<Waiter> finished;
        synchronized (this) {
            if (waiter.waiting && waiter.deadline - now <= 0) {
                queue.refuse(waiter);
            }
            finished = serveWaiters(now);
            next = waiter.waiting ? Math.min(waiter.deadline - now, pool.nanosUntilMoreRoom(now)) : 0;
        }
        Callbacks.run(finished);
        return next;
    }

    boolean cancel(Waiter waiter) {
        long now = ticker.read();
        synchronized (this) {
            if (!waiter.waiting) {
                return false;
            }
            queue.drop(waiter);
            TrackedCall tracked = waiter.ranked.tracked();
            if (tracked != null && isEvidence(waiter.ranked, now - waiter.since, now)) {
                tracked.onCallerGaveUp(now);
            }
            return true;
        }
    }

    void record(HeldPermit permit, Outcome outcome, long latencyNanos) {
        long now = ticker.read();
        List<Waiter> finished;
        synchronized (this) {
            if (outcome == Outcome.SUCCESS) {
                departures.onSuccess(permit.ranked.call(), latencyNanos, now);
            }
            pool.record(permit, outcome, latencyNanos, now);
            finished = serveWaiters(now);
        }
        Callbacks.run(finished);
    }

    boolean callerLeft(HeldPermit permit, long elapsedNanos) {
        long now = ticker.read();
        boolean evidence;
        List<Waiter> finished;
        synchronized (this) {
            evidence = isEvidence(permit.ranked, elapsedNanos, now);
            pool.onCallerLeft(permit, elapsedNanos, evidence, now);
            TrackedCall tracked = permit.ranked.tracked();
            if (evidence && tracked != null) {
                serverQueue.onCallerGaveUp(tracked, permit.ranked.call().queuedNanos(), now);
            }
            finished = serveWaiters(now);
        }
        Callbacks.run(finished);
        return evidence;
    }

    /** Whether a departure speaks of overload. {@code capacity} has its own baselines to tell a late one by. */
    private boolean isEvidence(RankedCall ranked, long elapsedNanos, long now) {
        TrackedCall tracked = ranked.tracked();
        return tracked == null
                ? departures.isEvidence(ranked.call(), elapsedNanos, now)
                : tracked.isLate(now) && departures.speaksForOthers(ranked.call(), now);
    }

    void release(HeldPermit permit) {
        long now = ticker.read();
        List<Waiter> finished;
        synchronized (this) {
            if (permit.released) {
                return;
            }
            permit.released = true;
            pool.giveBack(permit, now);
            if (competesWithWaiters(permit.ranked)) {
                backlog.onCompletion(queue.size());
            }
            finished = serveWaiters(now);
        }
        Callbacks.run(finished);
    }

    public synchronized int limit() {
        return pool.limit();
    }

    public synchronized int inFlight() {
        return pool.inFlight();
    }

    public LimiterSnapshot snapshot() {
        long now = ticker.read();
        synchronized (this) {
            return new LimiterSnapshot(
                    pool.limit(),
                    pool.isLimiting(),
                    pool.inFlight(),
                    queue.size(),
                    latest == null ? 0 : waitTimes(latest).most(),
                    backlog.isShedding(now) || serverQueue.isShedding(now),
                    serverQueue.isShedding(now) ? "requests stand too long in the server's own queue" : pool.reason(),
                    pool.limitedGroups(now));
        }
    }
}
