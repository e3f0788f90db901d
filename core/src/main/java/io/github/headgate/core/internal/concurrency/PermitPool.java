package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.capacity.CapacityLaw;
import io.github.headgate.core.internal.capacity.TrackedCall;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.LimitedEndpointOrClient;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts permits, and says whether a call may have one now. Its limiter's lock guards it.
 *
 * <p>Every call must fit under the {@link LimitLaw}'s limit. With {@code capacity} that is {@code max-limit}, and a
 * call to a congested endpoint must also fit under the {@link CapacityLaw}'s.
 */
final class PermitPool {

    private final ConcurrencyLimiter owner;
    private final PriorityReserve reserve = new PriorityReserve();
    private final PriorityReserve congestedReserve = new PriorityReserve();
    private final FairShares shares = new FairShares();
    private AdaptiveConcurrencyLimitOptions options;
    private LimitLaw law;
    private @Nullable CapacityLaw capacity;
    private int inFlight;

    PermitPool(ConcurrencyLimiter owner, AdaptiveConcurrencyLimitOptions options) {
        this.owner = owner;
        this.options = options;
        this.law = lawFor(options, options.initialLimit());
        this.capacity = options.algorithm() == AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY
                ? new CapacityLaw(options)
                : null;
    }

    private static LimitLaw lawFor(AdaptiveConcurrencyLimitOptions options, int limit) {
        return switch (options.algorithm()) {
            case AIMD -> new AimdLaw(options, limit);
            case CAPACITY -> new FixedLaw(options.maxLimit());
            case FIXED -> new FixedLaw(options.initialLimit());
        };
    }

    void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        if (fresh.equals(options)) {
            return;
        }
        law = lawFor(fresh, isLimiting() ? fresh.clamp(limit()) : fresh.initialLimit());
        options = fresh;
        if (fresh.algorithm() != AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY) {
            capacity = null;
        } else if (capacity == null) {
            capacity = new CapacityLaw(fresh);
        } else {
            capacity.reconfigure(fresh);
        }
    }

    RankedCall rank(Call call, long now) {
        boolean shared = !options.fairShare().isEmpty();
        int keyWeight = shared && shares.isHeavy(call.fairShareKey()) ? 1 : 0;
        int rank = PriorityReserve.rank(call.priority(), keyWeight);
        reserve.onArrival(rank);
        TrackedCall tracked = capacity == null ? null : capacity.track(call, now);
        if (tracked == null || !tracked.isCongested()) {
            return new RankedCall(call, rank, rank, tracked);
        }
        int weight = (keyWeight > 0 || tracked.hasFloodingClient() ? 1 : 0) + (tracked.hasHeavyEndpoint() ? 1 : 0);
        int queueRank = PriorityReserve.rank(call.priority(), weight);
        congestedReserve.onArrival(queueRank);
        return new RankedCall(call, rank, queueRank, tracked);
    }

    private boolean hasRoom(RankedCall ranked, long now) {
        if (!reserve.admits(ranked.rank(), inFlight, law.limit())) {
            return false;
        }
        TrackedCall tracked = ranked.tracked();
        if (tracked == null || capacity == null) {
            return true;
        }
        int advantage = tracked.isCongested() ? congestedReserve.advantage(ranked.queueRank(), capacity.limit()) : 0;
        return !tracked.isCutOff(now) && tracked.fits(advantage, now);
    }

    long nanosUntilMoreRoom(long now) {
        return capacity == null ? Long.MAX_VALUE : capacity.nanosUntilMoreRoom(now);
    }

    @Nullable
    HeldPermit tryTake(RankedCall ranked, long now) {
        if (!hasRoom(ranked, now)) {
            return null;
        }
        inFlight++;
        reserve.onAdmitted();
        TrackedCall tracked = ranked.tracked();
        if (tracked != null) {
            if (tracked.isCongested()) {
                congestedReserve.onAdmitted();
            }
            tracked.onSent(now);
        }
        FairShares.Holder holder =
                options.fairShare().isEmpty() ? null : shares.take(ranked.call().fairShareKey());
        return new HeldPermit(owner, ranked, inFlight * 2L >= law.limit(), holder);
    }

    void record(HeldPermit permit, Outcome outcome, long latencyNanos, long now) {
        law.onSample(new Sample(outcome, latencyNanos, permit.busy), now);
        if (permit.ranked.tracked() != null) {
            permit.ranked.tracked().onOutcome(outcome, latencyNanos, now);
        }
    }

    @Nullable
    HeldPermit tryTakeUpToMax() {
        if (inFlight >= options.maxLimit()) {
            return null;
        }
        inFlight++;
        return new HeldPermit(owner, new RankedCall(Call.of(Priority.NORMAL, 0), 0, 0, null), false, null);
    }

    void onCallerLeft(HeldPermit permit, long elapsedNanos, boolean evidence, long now) {
        TrackedCall tracked = permit.ranked.tracked();
        if (evidence) {
            law.onCallerGaveUp(elapsedNanos, now);
            if (tracked != null) {
                tracked.onCallerGaveUp(now);
            }
            record(permit, Outcome.ERROR, elapsedNanos, now);
        } else if (tracked != null) {
            tracked.onLoneDeparture(elapsedNanos, now);
        }
    }

    void giveBack(HeldPermit permit, long now) {
        inFlight--;
        if (permit.holder != null) {
            shares.giveBack(permit.holder);
        }
        if (permit.ranked.tracked() != null) {
            permit.ranked.tracked().onEnd(now);
        }
    }

    int inFlight() {
        return inFlight;
    }

    /** With {@code capacity}, its limit plus the calls in flight that it does not cover. */
    int limit() {
        if (capacity == null || !capacity.isLimiting()) {
            return law.limit();
        }
        return options.clamp(capacity.limit() + capacity.exempt(inFlight));
    }

    /** The limit that waiters wait for. */
    int bindingLimit() {
        return capacity != null && capacity.isLimiting() ? capacity.limit() : law.limit();
    }

    boolean isLimiting() {
        return capacity == null || capacity.isLimiting();
    }

    /** False while {@code capacity} may yet find that the upstream can take much more. */
    boolean isLimitKnown() {
        return capacity == null || capacity.isLimitKnown();
    }

    String reason() {
        return capacity == null ? law.reason() : capacity.reason();
    }

    List<LimitedEndpointOrClient> limitedGroups(long now) {
        return capacity == null ? List.of() : capacity.limitedGroups(now);
    }
}
