package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.capacity.CapacityLaw;
import io.github.headgate.core.internal.law.LimitLaw;
import io.github.headgate.core.internal.law.Sample;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.signal.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * Admits requests while fewer than its limit are in flight, and refuses the rest at once: there is no queue.
 *
 * <p>One monitor guards it all. Nothing under that monitor waits or calls out, so it may be taken under other locks.
 */
public final class ConcurrencyLimiter {

    private final Ticker ticker;
    private final PriorityReserve reserve = new PriorityReserve();
    private final FairShares shares = new FairShares();
    private AdaptiveConcurrencyLimitOptions options;
    private LimitLaw law;
    private int inFlight;

    public ConcurrencyLimiter(AdaptiveConcurrencyLimitOptions options, Ticker ticker) {
        this.ticker = ticker;
        this.options = options;
        this.law = lawFor(options, options.initialLimit());
    }

    private static LimitLaw lawFor(AdaptiveConcurrencyLimitOptions options, int limit) {
        return switch (options.algorithm()) {
            case AIMD -> new AimdLaw(options, limit);
            case CAPACITY -> new CapacityLaw(options, limit);
            case FIXED -> new FixedLaw(options.initialLimit());
        };
    }

    /** Keeps the permits in flight and, as far as the new bounds allow, the limit. */
    public synchronized void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        if (!fresh.equals(options)) {
            law = lawFor(fresh, fresh.clamp(law.limit()));
            options = fresh;
        }
    }

    /**
     * Null if the request is to be shed.
     *
     * @param fairShareKey the fingerprint of the request's {@code fair-share} selectors, if there are any
     */
    public synchronized @Nullable HeldPermit tryAcquire(Priority priority, long fairShareKey) {
        int limit = law.limit();
        boolean shared = !options.fairShare().isEmpty();
        if (!reserve.admits(priority, shared && shares.isHeavy(fairShareKey), inFlight, limit)) {
            law.onShed(Math.max(0, limit - inFlight));
            return null;
        }
        inFlight++;
        return new HeldPermit(this, inFlight, inFlight * 2L >= limit, shared ? shares.take(fairShareKey) : null);
    }

    void record(HeldPermit permit, Outcome outcome, long latencyNanos) {
        long now = ticker.read();
        synchronized (this) {
            law.onSample(new Sample(outcome, latencyNanos, permit.level, permit.busy), now);
        }
    }

    synchronized void release(HeldPermit permit) {
        if (!permit.released) {
            permit.released = true;
            inFlight--;
            if (permit.holder != null) {
                shares.giveBack(permit.holder);
            }
        }
    }

    public synchronized int limit() {
        return law.limit();
    }

    public synchronized int inFlight() {
        return inFlight;
    }

    public synchronized LimiterSnapshot snapshot() {
        return new LimiterSnapshot(law.limit(), inFlight, law.reason());
    }
}
