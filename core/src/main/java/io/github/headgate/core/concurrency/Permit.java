package io.github.headgate.core.concurrency;

import io.github.headgate.core.signal.Outcome;

/** One request's place in flight. Safe for any thread. */
public final class Permit {

    private final AdaptiveConcurrencyLimiter limiter;
    final boolean busy;

    /** Guarded by the limiter's lock. */
    boolean released;

    Permit(AdaptiveConcurrencyLimiter limiter, boolean busy) {
        this.limiter = limiter;
        this.busy = busy;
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
