package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.Receipt;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The claims that one request has, and how far it has come since each was taken. This is the one place where they are
 * settled or undone. {@link Ticket} extends it rather than holds it, so that a request allocates one object less.
 */
abstract class Ledger {

    private static final Receipt UNAUTHORIZED = () -> 401;
    private static final Receipt FORBIDDEN = () -> 403;

    /** Those that were taken, and those of each round that ended in a decision. */
    @Nullable
    Claim claims;

    /** On the latest route. */
    Progress progress = Progress.TAKEN;

    Receipt receipt = Receipt.NONE;

    /** Null unless the request is refused. */
    @Nullable
    Reason refusal;

    /** Whether the request has met this limit already, in an earlier phase or on an earlier route. */
    final boolean has(Limit limit, RequestView request) {
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (claim.covers(limit, request)) {
                if (limit.dryRun || !claim.limit.dryRun) {
                    return true;
                }
                remove(claim::equals); // What a dry run has counted must not let a request past the live limit.
                return false;
            }
        }
        return false;
    }

    final void add(Claim claim) {
        claim.next = null;
        if (claims == null) {
            claims = claim;
            return;
        }
        Claim last = claims;
        while (last.next != null) {
            last = last.next;
        }
        last.next = claim;
    }

    /** Forgets claims, and undoes those that are still open. */
    final void remove(Predicate<Claim> unwanted) {
        Claim previous = null;
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (!unwanted.test(claim)) {
                previous = claim;
                continue;
            }
            if (previous == null) {
                claims = claim.next;
            } else {
                previous.next = claim.next;
            }
            if (claim.isTaken() && !claim.ended) {
                claim.end(false, receipt);
            }
        }
    }

    final void advance(Progress reached) {
        progress = progress.reached(reached) ? progress : reached;
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (claim.isTaken() && !claim.progress.reached(progress)) {
                claim.progress = progress;
            }
        }
    }

    /** The body is whole, so a client that leaves from now on has cost nothing yet. */
    final void onBodyRead() {
        progress = Progress.TAKEN;
        for (Claim claim = claims; claim != null; claim = claim.next) {
            claim.progress = claim.progress == Progress.READING ? Progress.TAKEN : claim.progress;
        }
    }

    /** Brings a round's claims as far as the furthest of them. */
    final void catchUp(Round round) {
        Progress furthest = Progress.TAKEN;
        for (Claim claim = claims; claim != null; claim = claim.next) {
            furthest = claim.round.equals(round) && claim.progress.reached(furthest) ? claim.progress : furthest;
        }
        for (Claim claim = claims; claim != null; claim = claim.next) {
            claim.progress = claim.round.equals(round) && claim.isTaken() ? furthest : claim.progress;
        }
    }

    /** Ends the claims that are due: each is charged if the request came far enough for it, or else undone. */
    final void endEach(Predicate<Claim> due) {
        RuntimeException fault = null;
        Claim endedShared = null;
        boolean holdsShared = false;
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (claim.isTaken() && !claim.ended) {
                claim.ended = due.test(claim);
                endedShared = claim.ended && claim.limit.shared ? claim : endedShared;
                holdsShared |= !claim.ended && claim.limit.shared;
                try {
                    if (claim.ended) {
                        settle(claim);
                    }
                } catch (RuntimeException e) {
                    fault = e; // The others must still be given back.
                }
            }
        }
        // Only after the last, so that all that the store is told goes in one call.
        if (endedShared != null && !holdsShared) {
            endedShared.round.state().store().flush();
        }
        if (fault != null) {
            throw fault;
        }
    }

    private void settle(Claim claim) {
        boolean unauthorized = Reason.isWantOfConsumer(refusal) && !claim.progress.reached(Progress.TRIED);
        Receipt own = refusal == Reason.NO_CONSUMER ? UNAUTHORIZED : FORBIDDEN;
        claim.end(claim.progress.reached(claim.paidFrom(refusal)), unauthorized ? own : receipt);
    }
}
