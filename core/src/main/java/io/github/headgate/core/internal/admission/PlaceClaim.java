package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.hold.HoldTable;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.Outage;
import io.github.headgate.core.internal.table.KeyHasher;
import java.util.List;

/** A claim on one of the places that a key has under an in-flight limit. */
final class PlaceClaim extends Claim {

    static final class PlaceLimit extends Limit {

        private final ActivePolicy.InFlight inFlight;

        /** What a claim adds to its policy's requests in flight, where a request with several places counts once. */
        private final int counted;

        PlaceLimit(AppliedPolicy policy, ActivePolicy.InFlight inFlight, Plan plan) {
            super(policy, inFlight.name(), inFlight.options(), List.of(policy), plan);
            this.inFlight = inFlight;
            this.counted = policy.policy().inFlight().get(0).name().equals(inFlight.name()) ? 1 : 0;
        }

        @Override
        Claim claim(Round round) {
            return new PlaceClaim(this, round);
        }

        @Override
        long lockRank() {
            return HOLDS_RANK;
        }

        @Override
        Milestone endsAt() {
            return Milestone.BODY;
        }

        /** So that a key cannot have more bodies read at once than it has places. */
        @Override
        Role roleBeforeBody() {
            return Role.TAKE;
        }
    }

    private final Hold hold;
    private final long places;
    private final HoldTable.Owner owner;

    private final int counted;

    private final long longestWaitNanos;

    /** What this request may wait, once it has found no place. */
    private long maxWaitNanos;

    /** Whether the request is in this limit's queue already. */
    final boolean queued;

    /**
     * Whether it comes from the head of another limit's queue. It then takes any free place, or requests that need both
     * limits could send each other to the back for ever.
     */
    private final boolean goesFirst;

    /** The key's places, or this instance's share of them while the store is unreachable. */
    private long room;

    private PlaceClaim(PlaceLimit limit, Round round) {
        super(limit, round);
        PlaceClaim waiting = round.claimThatWaitedFor(limit) instanceof PlaceClaim earlier ? earlier : null;
        queued = waiting != null;
        goesFirst = !queued && !limit.dryRun && round.followsWaitForPlace();
        hold = waiting != null
                ? waiting.hold
                : round.newHold(limit, round.storedKey(limit.inFlight.name(), limit.selectors), 1);
        places = limit.inFlight.placesFor(round.request);
        owner = new HoldTable.Owner(
                KeyHasher.name(
                        limit.selectors,
                        round.request,
                        round.plan.engine.policySet().reveal()),
                places);
        counted = limit.counted;
        longestWaitNanos = limit.dryRun ? 0 : limit.inFlight.options().maxWait().toNanos();
    }

    @Override
    Object lock() {
        return round.state().holds;
    }

    @Override
    void test(long nanos) {
        Outage outage = limit.shared && !hold.isAnswered() ? round.outage() : null;
        room = outage == null ? places : outage.shareOf(places);
        boolean fits = outage != null && (outage.allows() || (outage.denies() && limit.dryRun));
        if (!fits && outage != null && outage.denies()) {
            waits = false;
            refusal = Reason.STORE_UNREACHABLE;
        } else {
            fits |= goesFirst ? hold.heldByOthers() < room : hold.fits(room);
            maxWaitNanos = fits ? 0 : allowedWait(longestWaitNanos);
            waits = !fits && (queued || (maxWaitNanos > 0 && hold.mayQueue()));
            refusal = fits || waits ? null : Reason.OVER_IN_FLIGHT;
        }
    }

    @Override
    void ask(List<Operation> operations, boolean take) {
        operations.add(hold.ask(goesFirst ? HoldTable.UNLIMITED : places, take, round.groupOf(this)));
    }

    @Override
    boolean canTake() {
        return hold.canTake();
    }

    @Override
    void take(long nanos) {
        hold.take();
        hold.showAs(owner);
        hold.leaveQueue();
        limit.policy.policy().state().inFlight.addAndGet(counted);
    }

    @Override
    void endRound() {
        hold.endRound(isTaken());
    }

    @Override
    void end(boolean paid, Receipt receipt) {
        limit.policy.policy().state().inFlight.addAndGet(-counted);
        hold.giveBack();
    }

    @Override
    boolean enqueue(Wait wait) {
        if (!queued) {
            wait.setTimer(maxWaitNanos - wait.nanosWaitedBefore(), () -> wait.refuse(Reason.OVER_IN_FLIGHT));
        }
        hold.enqueue(room, wait::wake);
        hold.showAs(owner);
        return true;
    }

    @Override
    void leaveQueue() {
        hold.leaveQueue();
    }

    @Override
    long size() {
        return refusal == Reason.STORE_UNREACHABLE ? 0 : places;
    }
}
