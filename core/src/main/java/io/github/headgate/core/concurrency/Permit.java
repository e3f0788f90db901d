package io.github.headgate.core.concurrency;

import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.signal.Outcome;

/** One request's place in flight. Safe for any thread. */
public final class Permit {

    private final HeldPermit held;

    Permit(HeldPermit held) {
        this.held = held;
    }

    /** Reports one attempt at the upstream. A request may make none or several, also after {@link #release}. */
    public void record(Outcome outcome, long latencyNanos) {
        held.record(outcome, latencyNanos);
    }

    /** Only the first call counts. */
    public void release() {
        held.release();
    }
}
