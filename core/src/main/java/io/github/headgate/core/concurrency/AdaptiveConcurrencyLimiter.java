package io.github.headgate.core.concurrency;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.Ticker;
import org.jspecify.annotations.Nullable;

/**
 * Admits requests while fewer than its limit are in flight, and refuses the rest at once.
 *
 * <p>Safe for any thread. No method waits or calls out, so it may be used under other locks.
 */
public final class AdaptiveConcurrencyLimiter extends Facade<ConcurrencyLimiter> {

    public AdaptiveConcurrencyLimiter(AdaptiveConcurrencyLimitOptions options, Ticker ticker) {
        super(new ConcurrencyLimiter(options, ticker));
    }

    /** {@link #tryAcquire(Priority, long)} for a normal request. */
    public @Nullable Permit tryAcquire() {
        return tryAcquire(Priority.NORMAL, 0);
    }

    /**
     * Null if the request is to be shed.
     *
     * @param fairShareKey the fingerprint of the request's {@code fair-share} selectors, if there are any
     */
    public @Nullable Permit tryAcquire(Priority priority, long fairShareKey) {
        HeldPermit held = Facades.unwrap(this).tryAcquire(priority, fairShareKey);
        return held == null ? null : new Permit(held);
    }

    public int limit() {
        return Facades.unwrap(this).limit();
    }

    public int inFlight() {
        return Facades.unwrap(this).inFlight();
    }

    void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        Facades.unwrap(this).reconfigure(fresh);
    }

    LimiterState state() {
        LimiterSnapshot snapshot = Facades.unwrap(this).snapshot();
        return new LimiterState(snapshot.limit(), snapshot.inFlight(), snapshot.reason());
    }
}
