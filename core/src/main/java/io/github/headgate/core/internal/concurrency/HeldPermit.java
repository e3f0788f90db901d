package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.signal.Outcome;
import org.jspecify.annotations.Nullable;

/** One request's place in flight. Safe for any thread. */
public final class HeldPermit {

    private final ConcurrencyLimiter limiter;
    final int level;
    final boolean busy;
    final FairShares.@Nullable Holder holder;

    /** Guarded by the limiter's lock. */
    boolean released;

    HeldPermit(ConcurrencyLimiter limiter, int level, boolean busy, FairShares.@Nullable Holder holder) {
        this.limiter = limiter;
        this.level = level;
        this.busy = busy;
        this.holder = holder;
    }

    /** Reports one attempt at the upstream. A request may make none or several, also after {@link #release}. */
    public void record(Outcome outcome, long latencyNanos) {
        limiter.record(this, outcome, latencyNanos);
    }

    /** Only the first call counts. */
    public void release() {
        limiter.release(this);
    }
}
