package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.DepartureJudge;
import org.jspecify.annotations.Nullable;

/**
 * One request's place in flight. Safe for any thread.
 *
 * <p>Each method may give a place to a waiter, and then runs that waiter's callback on the calling thread.
 */
public final class HeldPermit {

    private final ConcurrencyLimiter limiter;
    final RankedCall ranked;
    final boolean busy;
    final FairShares.@Nullable Holder holder;

    /** Guarded by the limiter's lock. */
    boolean released;

    HeldPermit(ConcurrencyLimiter limiter, RankedCall ranked, boolean busy, FairShares.@Nullable Holder holder) {
        this.limiter = limiter;
        this.ranked = ranked;
        this.busy = busy;
        this.holder = holder;
    }

    /** Reports one attempt at the upstream. A request may make none or several, also after {@link #release}. */
    public void record(Outcome outcome, long latencyNanos) {
        limiter.record(this, outcome, latencyNanos);
    }

    /**
     * Reports that the caller left before the response's headers. The permit must still be released.
     *
     * @param elapsedNanos since the attempt was sent, as for a latency
     * @return whether this counted as an error; see {@link DepartureJudge}
     */
    public boolean callerLeft(long elapsedNanos) {
        return limiter.callerLeft(this, elapsedNanos);
    }

    /** Only the first call counts. */
    public void release() {
        limiter.release(this);
    }
}
