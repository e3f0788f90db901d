package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.rate.PermitStep;
import io.github.headgate.core.internal.rate.PolicyRules;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.internal.rate.RateChecker;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The stage that spends one request's budgets and takes its permits, or does neither.
 *
 * <p>A request that passes its rate limits but gets no permit may wait for one, having spent nothing. It then comes
 * through here again with that permit in hand.
 */
public final class Reservation implements PermitStep {

    private final Ticket ticket;
    private final RateChecker rates;
    private final List<AppliedPolicy> policies;

    /** The rules that no earlier stage has paid. */
    private final List<? extends PolicyRules> due;

    /** The live policy whose limiter had no room in the latest try. */
    private @Nullable AppliedPolicy full;

    public Reservation(Ticket ticket) {
        this(ticket, ticket.policies());
    }

    /** Looks up all that may be slow, because permits are taken under the rate limits' locks. */
    Reservation(Ticket ticket, List<? extends PolicyRules> due) {
        this.due = due;
        this.ticket = ticket;
        this.rates = ticket.pipeline.rates();
        this.policies = ticket.policies();
        boolean followsUpstream = false;
        for (int i = 0; i < policies.size() && ticket.lackingConsumer.isEmpty(); i++) {
            followsUpstream |= policies.get(i).findLimiter(ticket.request());
        }
        if (followsUpstream) {
            ticket.pipeline.calls().describe(policies, ticket.request());
        }
    }

    /** Null once the ticket is decided; otherwise a future that completes when it is. */
    @Nullable
    CompletableFuture<?> reserve() {
        if (!ticket.usesSharedStore() || !hasSharedRule()) {
            return reserveLocally();
        }
        CompletableFuture<?> reserved = reserveShared();
        return reserved.isDone() && !reserved.isCompletedExceptionally() ? null : reserved;
    }

    private boolean hasSharedRule() {
        for (PolicyRules policy : due) {
            for (CompiledRule rule : policy.rules()) {
                if (rule.remote() != null) {
                    return true;
                }
            }
        }
        return false;
    }

    /** {@link #reserve} with the rules in the shared store treated as they are while it is unreachable. */
    public @Nullable CompletableFuture<?> reserveLocally() {
        try {
            return concludeOrWait(rates.spend(due, ticket.request(), this));
        } catch (RuntimeException fault) {
            releasePermits();
            throw fault;
        }
    }

    /** Decides once the shared store has answered, if it has to be asked. */
    public CompletableFuture<?> reserveShared() {
        return CompletableFuture.completedFuture(rates)
                .thenCompose(checker -> checker.spendShared(due, ticket.request(), this))
                .thenCompose(check -> Pipeline.orDone(concludeOrWait(check)))
                .whenComplete((done, fault) -> {
                    if (fault != null) {
                        releasePermits();
                    }
                });
    }

    public void refuseIfOverLimit() {
        RateCheck check = rates.peek(policies, ticket.request());
        if (check.result() == RateCheck.Result.LIMITED) {
            conclude(check);
        }
    }

    /** Takes every live permit or none. A dry run is asked too, unless its own rate limits would have refused. */
    @Override
    public boolean tryAcquirePermits(List<String> overDryLimits) {
        full = null;
        for (int i = 0; i < policies.size(); i++) {
            AppliedPolicy applied = policies.get(i);
            boolean asked = applied.dryRun ? !overDryLimits.contains(applied.policy.name) : full == null;
            if (asked && !applied.tryAcquire() && !applied.dryRun) {
                full = applied;
            }
        }
        if (full != null) {
            releasePermits();
        }
        return full == null;
    }

    private @Nullable CompletableFuture<?> concludeOrWait(RateCheck check) {
        if (check.result() != RateCheck.Result.PASSED) {
            releasePermits();
        } else if (!ticket.lackingConsumer.isEmpty()) {
            PlanStage.refuseForNoConsumer(ticket, check);
            return null;
        } else if (ticket.quotas != null) {
            return PlanStage.spend(ticket, ticket.quotas, check, this::releasePermits);
        }
        AppliedPolicy awaited = check.result() == RateCheck.Result.NO_PERMIT ? full : null;
        CompletableFuture<@Nullable HeldPermit> wait = awaited == null ? null : awaited.waitForPermit(ticket);
        if (awaited == null || wait == null) {
            conclude(check);
            return null;
        }
        return wait.thenCompose(permit -> {
            awaited.permit = permit;
            if (permit != null && !ticket.isClosed()) {
                return Pipeline.orDone(reserve());
            }
            releasePermits();
            conclude(check);
            return Pipeline.orDone(null);
        });
    }

    private void releasePermits() {
        policies.forEach(AppliedPolicy::cancelPermit);
    }

    private void conclude(RateCheck check) {
        switch (check.result()) {
            case PASSED -> ticket.admit(check);
            case LIMITED, STORE_UNREACHABLE -> refuse(ticket, check);
            case NO_PERMIT -> {
                AppliedPolicy refusing = Objects.requireNonNull(full);
                ticket.refuse(
                        Ticket.State.SHED,
                        check,
                        List.of(refusing.policy.name),
                        Objects.requireNonNull(refusing.limiter).limit());
            }
        }
    }

    /** For a check that a rule or an unreachable store has failed. */
    static void refuse(Ticket ticket, RateCheck check) {
        boolean limited = check.result() == RateCheck.Result.LIMITED;
        ticket.refuse(
                limited ? Ticket.State.LIMITED : Ticket.State.STORE_UNREACHABLE,
                check,
                check.violated(),
                limited ? check.limit() : 0);
    }
}
