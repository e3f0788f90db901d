package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.StoredKeys;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.Outage;
import io.github.headgate.core.internal.table.KeyHasher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to pass a phase: test every claim, and then refuse, wait or take.
 *
 * <p>All claims are tested and taken under their locks, so no request sees a local spend that another limit then
 * undoes. If some are in the shared store, that is done twice. The first pass takes nothing, and may refuse by what
 * this instance knows. The store then tests and takes its own in one exchange, and the second pass decides.
 */
final class Round {

    enum Phase {
        /** Before a live policy reads the body. A request whose body is not read goes without it. */
        HEADERS,
        FINAL,
        /** After admission, for the dry runs that have watched the body go by. */
        DRY_BODY,
        /** For each try, once a load balancer has picked an instance. */
        INSTANCE
    }

    /** Each claim holds a monitor, and so a stack frame. Further limits are left to the next round. */
    private static final int MOST_CLAIMS = 1024;

    /** The operations that only advise. Each dry run has a group above this. */
    private static final int ADVICE = Operation.LIVE + 1;

    final Ticket ticket;
    final RequestView request;
    final Plan plan;
    final Phase phase;

    /** The wait that this round follows, if any. */
    private final @Nullable Wait wait;

    /** In lock order. */
    private @Nullable Claim claims;

    /** Null unless there are more limits than one round can claim. */
    private Limit @Nullable [] rest;

    /** Whether a shared claim with no answer is to be decided without the store. */
    private boolean alone;

    /** Whether it follows one that had asked the store for too little. It then asks for all, so that it is the last. */
    private boolean repeated;

    private boolean claimsEnded;

    Round(Ticket ticket, RequestView request, Plan plan, Phase phase, @Nullable Wait wait) {
        this.ticket = ticket;
        this.request = request;
        this.plan = plan;
        this.phase = phase;
        this.wait = wait;
    }

    /** Claims each of the limits that is due in this phase, and that the request does not have yet. */
    void run(Limit[] all) {
        Limit[] limits = all.length > MOST_CLAIMS ? firstOf(all) : all;
        try {
            for (int i = limits.length - 1; i >= 0; i--) {
                if (limits[i].roleIn(phase) != Limit.Role.SKIP
                        && !limits[i].isMootFor(this)
                        && !ticket.has(limits[i], request)) {
                    Claim unpriced = limits[i].isOfModels() ? Reservation.refusalOfUnpriced(limits[i], this) : null;
                    Claim claim = unpriced == null ? limits[i].claim(this) : unpriced;
                    claim.next = claims;
                    claims = claim;
                }
            }
            if (wait != null) {
                wait.onRoundStarted();
            }
        } catch (RuntimeException | LinkageError fault) {
            undo();
            throw fault;
        }
        decide(true);
    }

    private Limit[] firstOf(Limit[] all) {
        Limit[] due = Stream.of(all)
                .filter(limit -> limit.roleIn(phase) != Limit.Role.SKIP)
                .toArray(Limit[]::new);
        rest = due.length > MOST_CLAIMS ? Arrays.copyOfRange(due, MOST_CLAIMS, due.length) : null;
        return Arrays.copyOf(due, Math.min(due.length, MOST_CLAIMS));
    }

    private void decide(boolean mayYield) {
        Claim blocker;
        try {
            alone = alone || (plan.shared && state().store().outage() != null);
            boolean mayAsk = plan.shared && !alone && ticket.mode != Ticket.Mode.SCREEN;
            boolean needsStore =
                    mayAsk && anyClaim(claim -> claim.limit.shared && claim.limit.roleIn(phase) != Limit.Role.ADVISE);
            blocker = lockFrom(claims, !needsStore, state().ticker.read());
            if (mayAsk && !ticket.ended(phase) && (isRefusedHere(blocker) ? othersMayRefuse() : needsStore)) {
                if (!(mayYield && blocker == null && yieldsToOtherRequest())) {
                    askStore(blocker);
                }
                return;
            }
        } catch (RuntimeException | LinkageError fault) {
            undo();
            throw fault;
        }
        finish(blocker);
    }

    /** A request with no permit still asks the store, because one that is over both limits must get the 429. */
    private static boolean isRefusedHere(@Nullable Claim blocker) {
        return blocker != null && blocker.refusal != null && blocker.refusal != Reason.SHED;
    }

    /** Then a request that is refused anyway asks too, so that it hears of every violator and of the longest wait. */
    private boolean othersMayRefuse() {
        return anyClaim(claim -> !claim.limit.dryRun && claim.mayRefuseInStore());
    }

    private boolean anyClaim(Predicate<Claim> test) {
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (test.test(claim)) {
                return true;
            }
        }
        return false;
    }

    private boolean yieldsToOtherRequest() {
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (claim instanceof SharedRateClaim shared && wants(claim, null)) {
                CompletableFuture<Boolean> other = shared.otherAskingForLastRequest();
                if (other != null) {
                    Steps.after(ticket, other, isAside(), (answered, fault) -> {
                        alone = !Boolean.TRUE.equals(answered);
                        decide(false);
                    });
                    return true;
                }
                if (shared.isAskingAlone()) {
                    return false; // One key at most, or two requests could each wait for the other.
                }
            }
        }
        return false;
    }

    private void askStore(@Nullable Claim blocker) {
        List<Operation> operations = new ArrayList<>(4);
        try {
            for (Claim claim = claims; claim != null; claim = claim.next) {
                if (claim.limit.shared) {
                    claim.ask(operations, wants(claim, repeated ? null : blocker));
                }
            }
        } catch (RuntimeException | LinkageError fault) {
            operations.forEach(unsent -> unsent.onFailure(false));
            throw fault;
        }
        alone = true;
        // With no operation, leases have paid for all of it.
        CompletableFuture<?> answer = operations.isEmpty()
                ? CompletableFuture.allOf()
                : state().store().exchange(operations);
        Steps.after(ticket, answer, isAside(), (heard, fault) -> decide(false));
    }

    private @Nullable Claim lockFrom(@Nullable Claim claim, boolean takes, long nanos) {
        while (claim != null) {
            Object lock = claim.lock();
            if (lock == null) {
                claim = claim.next;
                continue;
            }
            synchronized (lock) {
                if (claim.isLockCurrent()) {
                    return lockFrom(claim.next, takes, nanos);
                }
            }
        }
        Claim blocker = testAll(nanos);
        if (takes && (!plan.shared || canTakeAll(blocker))) {
            for (Claim each = claims; each != null; each = each.next) {
                if (wants(each, blocker) && each.canTake()) {
                    each.progress = Progress.TAKEN;
                    each.take(nanos);
                }
            }
        }
        return blocker;
    }

    /** Gives the claim that keeps the request from passing now, if any does. */
    private @Nullable Claim testAll(long nanos) {
        Claim blocker = null;
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (claim instanceof PermitClaim && !asksLimiter(claim, blocker)) {
                continue;
            }
            claim.test(nanos);
            if (blocks(claim) && (blocker == null || outranks(claim, blocker))) {
                blocker = claim;
            }
        }
        return blocker;
    }

    /**
     * Asking takes a permit, so it is done only if all else fits. A dry run is asked even if a live limiter is full.
     */
    private boolean asksLimiter(Claim claim, @Nullable Claim blocker) {
        return claim.limit.dryRun
                ? (blocker == null || blocker instanceof PermitClaim) && !isRefusedDryRun(claim)
                : blocker == null;
    }

    private boolean blocks(Claim claim) {
        if ((claim.refusal == null && !claim.waits) || claim.limit.dryRun || claim.unsure) {
            return false;
        }
        if (ticket.mode == Ticket.Mode.SCREEN) {
            return claim.refusal == Reason.OVER_RATE;
        }
        Limit.Role role = claim.limit.roleIn(phase);
        if (claim.refusal == null) {
            return role == Limit.Role.TAKE && ticket.mode.takes();
        }
        // A request with no consumer is refused once it has paid the limits of its address.
        return role != Limit.Role.ADVISE && !Reason.isWantOfConsumer(claim.refusal);
    }

    /** A refusal comes first, then the wait for a place, then the longest wait for a turn. */
    private static boolean outranks(Claim claim, Claim other) {
        if (claim.refusal != null || other.refusal != null) {
            return claim.refusal != null
                    && (other.refusal == null || claim.refusal.group.compareTo(other.refusal.group) < 0);
        }
        if (claim instanceof PlaceClaim place && place.queued) {
            return true; // It keeps its position.
        }
        return other instanceof RateClaim turn && (!(claim instanceof RateClaim own) || own.wait > turn.wait);
    }

    private boolean wants(Claim claim, @Nullable Claim blocker) {
        if (!ticket.mode.takes() || ticket.ended(phase) || claim.limit.roleIn(phase) != Limit.Role.TAKE) {
            return false;
        }
        if (blocker != null) {
            return blocker.refusal == null && !claim.limit.dryRun && blocker.keepsWhileWaiting(claim);
        }
        // A dry run spends what it would have if live, but its quotas count all use.
        return claim instanceof QuotaClaim || !isRefusedDryRun(claim);
    }

    private boolean isRefusedDryRun(Claim claim) {
        return claim.limit.dryRun
                && (Findings.stopsSpending(claims, claim.limit.policy)
                        || Findings.stopsSpending(ticket.claims, claim.limit.policy));
    }

    /** False if things changed while the store was answering, so that it was asked for less than is wanted now. */
    private boolean canTakeAll(@Nullable Claim blocker) {
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (!claim.limit.dryRun && wants(claim, blocker) && !claim.canTake()) {
                return false;
            }
        }
        return true;
    }

    private void finish(@Nullable Claim blocker) {
        boolean again = plan.shared && !canTakeAll(blocker);
        Limit[] limits = again || (blocker != null && blocker.refusal == null) ? limits() : null;
        endClaims();
        if (ticket.ended(phase)) {
            return;
        }
        if (again) {
            Round next = new Round(ticket, request, plan, phase, wait);
            next.repeated = true;
            next.run(Objects.requireNonNull(limits));
        } else if (blocker == null) {
            closeWait();
            keep(phase == Phase.HEADERS ? Claim::isTaken : claim -> true);
            if (rest == null) {
                Admission.onPassed(this);
            } else {
                new Round(ticket, request, plan, phase, null).run(rest);
            }
        } else if (wait == null && blocker.limit instanceof PermitLimit permit && permit.steers) {
            ticket.pickOtherInstance();
        } else if (blocker.refusal != null || !park(blocker, Objects.requireNonNull(limits))) {
            closeWait();
            keep(claim -> true);
            ticket.refuse(Objects.requireNonNull(blocker.refusal));
        }
    }

    private Limit[] limits() {
        Stream<Limit> claimed =
                Stream.iterate(claims, Objects::nonNull, claim -> claim.next).map(claim -> claim.limit);
        return Stream.concat(claimed, Stream.ofNullable(rest).flatMap(Stream::of))
                .toArray(Limit[]::new);
    }

    /** After a fault. */
    private void undo() {
        for (Claim claim = claims; claim != null && !claimsEnded; claim = claim.next) {
            claim.endRound();
            if (claim.isTaken()) {
                claim.end(false, Receipt.NONE);
            }
        }
        claimsEnded = true;
    }

    private void endClaims() {
        claimsEnded = true;
        for (Claim claim = claims; claim != null; claim = claim.next) {
            claim.endRound();
        }
        if (plan.shared) {
            state().store().flush();
        }
    }

    /** Hands claims over to the ticket. */
    private void keep(Predicate<Claim> kept) {
        Claim rest = claims;
        claims = null;
        while (rest != null) {
            Claim claim = rest;
            rest = claim.next;
            if (kept.test(claim)) {
                ticket.add(claim);
            } else {
                claim.next = claims;
                claims = claim;
            }
        }
    }

    /** False if the request may not wait after all, and the claim refuses it. */
    private boolean park(Claim awaited, Limit[] limits) {
        for (Claim claim = claims; claim != null && awaited instanceof RateClaim turn; claim = claim.next) {
            if (claim instanceof RateClaim other && other.isTaken() && !other.equals(turn)) {
                turn.waitAlsoFor(other);
            }
        }
        // First, so that they are given back even if the request ends or fails as its wait begins.
        keep(Claim::isTaken);
        if (wait != null && wait.isOpenFor(awaited.limit)) {
            wait.goOn(awaited);
            return true;
        }
        closeWait();
        if (new Wait(awaited, limits, wait).begin()) {
            return true;
        }
        awaited.refusal = Reason.SHED;
        return false;
    }

    private void closeWait() {
        if (wait != null) {
            wait.close();
        }
    }

    EngineState state() {
        return plan.engine.state();
    }

    boolean isForecast() {
        return ticket.mode == Ticket.Mode.FORECAST;
    }

    /** Whether the request has gone on without it. */
    boolean isAside() {
        return phase == Phase.DRY_BODY && !isForecast();
    }

    /** For a shared claim with no answer. Null while the store is still to be asked, or need not be. */
    @Nullable
    Outage outage() {
        return alone ? state().store().fallback() : null;
    }

    int groupOf(Claim claim) {
        if (claim.limit.dryRun) {
            return ADVICE + 1 + plan.policies.indexOf(claim.limit.policy);
        }
        return claim.limit.roleIn(phase) == Limit.Role.ADVISE ? ADVICE : Operation.LIVE;
    }

    /** Rules often have the same selectors, and then the values are read and hashed once. */
    long fingerprint(List<Selector> selectors) {
        return claims instanceof RateClaim last && last.limit.selectors.equals(selectors)
                ? last.key
                : KeyHasher.fingerprint(selectors, request);
    }

    String storedKey(String name, List<Selector> selectors) {
        return StoredKeys.keyOf(name, selectors, request);
    }

    Hold newHold(Limit limit, String key, long amount) {
        return state().holds.newHold(key, amount, limit.shared ? state().store() : null);
    }

    /** The claim on this limit that the request has just waited by, whose place in the queue or permit it still has. */
    @Nullable
    Claim claimThatWaitedFor(Limit limit) {
        return wait != null && wait.isOpenFor(limit) ? wait.claim : null;
    }

    boolean followsWaitForPlace() {
        return wait != null && wait.claim instanceof PlaceClaim;
    }

    boolean hasWaitedFor(Limit limit) {
        return wait != null && wait.firstFor(limit) != null;
    }
}
