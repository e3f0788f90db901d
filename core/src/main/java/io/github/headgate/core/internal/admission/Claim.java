package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.shared.Operation;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one request asks of one limit. Its {@link Round} tests and takes it, and its {@link Ticket} ends it. The
 * ticket's monitor guards it.
 */
abstract class Claim {

    /** The shortest wait that a header can say, for when nobody knows how long it will be. */
    static final long SHORTEST_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Limit limit;
    final Round round;

    /** Claims are linked, first in their round and then in their ticket, so that a request allocates no list. */
    @Nullable
    Claim next;

    Progress progress = Progress.NOT_TAKEN;
    boolean ended;

    /** Whether it was charged an estimate, because the response did not say what it cost. */
    boolean estimated;

    /** What the test found: a refusal, a wait, or neither if it fits. */
    @Nullable
    Reason refusal;

    boolean waits;

    /** Whether that is by a copy of the shared count that may show too much, so that only the store can confirm it. */
    boolean unsure;

    Claim(Limit limit, Round round) {
        this.limit = limit;
        this.round = round;
    }

    /** The monitor to hold from the test to the take; null if none. */
    @Nullable
    Object lock() {
        return null;
    }

    /** Asked under that monitor. False if a reload has moved the key, and {@link #lock} is now another. */
    boolean isLockCurrent() {
        return true;
    }

    /** Sets {@link #refusal} and {@link #waits}. A shared claim is tested again once the store has answered. */
    abstract void test(long nanos);

    /** Spends or holds it, with no further test. */
    void take(long nanos) {}

    /** Gives back whatever the test or the store has set aside, unless it was taken. No table's lock is held. */
    void endRound() {}

    /** Ends a claim that was taken: it is charged what it cost, or undone if it is not {@code paid}. */
    void end(boolean paid, Receipt receipt) {}

    /** For a claim that is charged from the response's body, while that is still passing. */
    void chargeSoFar(BodyReceipt receipt) {}

    /** How far the request must have come for the claim to stay paid. */
    Progress paidFrom(@Nullable Reason refusedFor) {
        return Progress.SERVED;
    }

    /** Whether it looks like a refusal that only the shared store can confirm. */
    boolean mayRefuseInStore() {
        return unsure && refusal != null;
    }

    /** Adds the operations that test it in the shared store, and that take it there if {@code take} is set. */
    void ask(List<Operation> operations, boolean take) {}

    /** False if the store has answered, but has not set it aside. */
    boolean canTake() {
        return true;
    }

    /** Joins the queue that it {@link #waits} in. False if that will not have it. */
    boolean enqueue(Wait wait) {
        return false;
    }

    void leaveQueue() {}

    /** Whether the request takes the other claim before it waits for this one. */
    boolean keepsWhileWaiting(Claim other) {
        return false;
    }

    /** Whether it makes a new claim on that limit needless. */
    boolean covers(Limit other, RequestView request) {
        // A place or a reservation that has ended was for the upstream before.
        return limit.id.equals(other.id) && !(ended && limit.endsAt() == Milestone.BODY);
    }

    /** Whether the policy refuses by this claim, or would if it were not a dry run. */
    boolean refusesUnder(AppliedPolicy policy) {
        return refusal != null && limit.policy.name().equals(policy.name());
    }

    /** Of a refusal: when to try again. */
    long retryNanos() {
        return SHORTEST_RETRY_NANOS;
    }

    /** Of a refusal: whether waiting never helps. */
    boolean refusesForGood() {
        return false;
    }

    /** Of a refusal: the size of the limit. */
    long size() {
        return 0;
    }

    /** Tells operators' statistics, once for each request. */
    void count() {}

    final boolean isTaken() {
        return progress != Progress.NOT_TAKEN;
    }

    /** Shortens a {@code max-wait} to what the caller can wait, and to nothing while too many of its requests do. */
    final long allowedWait(long maxWaitNanos) {
        return maxWaitNanos == 0
                        || round.request.scheduler() == null
                        || !round.state().waits.hasRoomFor(round.request)
                ? 0
                : Math.min(maxWaitNanos, round.request.patienceNanos());
    }
}
