package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.rate.PermitStep;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.internal.rate.RateChecker;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The stage that spends one request's budgets and takes its permits, or does neither, and counts the result. */
public final class Reservation implements PermitStep {

    /** All that may be slow is looked up beforehand, because permits are taken under the rate limits' locks. */
    private record PermitRequest(AppliedPolicy applied, ConcurrencyLimiter limiter, long fairShareKey) {}

    private final Ticket ticket;
    private final RateChecker rates;
    private final List<PermitRequest> permitRequests = new ArrayList<>(0);
    private final Priority priority;

    /** The dry-run policies whose concurrency limits would have refused. */
    private final List<AppliedPolicy> wouldShed = new ArrayList<>(0);

    private @Nullable PermitRequest refused;

    public Reservation(Ticket ticket, RateChecker rates) {
        this.ticket = ticket;
        this.rates = rates;
        Priority stated = null;
        for (AppliedPolicy applied : ticket.policies()) {
            stated = stated != null || applied.dryRun ? stated : applied.policy.priority;
            if (applied.limitsConcurrency()) {
                List<Selector> fairShare =
                        Objects.requireNonNull(applied.policy.concurrency).fairShare();
                permitRequests.add(new PermitRequest(
                        applied,
                        applied.policy.limiterFor(applied.service),
                        KeyHasher.fingerprint(fairShare, ticket.request())));
            }
        }
        this.priority = stated == null ? Priority.NORMAL : stated;
    }

    /** Decides at once. Rules in the shared store are treated as they are while it is unreachable. */
    public void reserveLocally() {
        try {
            conclude(rates.spend(ticket.policies(), ticket.request(), this));
        } catch (RuntimeException fault) {
            releasePermits();
            throw fault;
        }
    }

    /** Decides once the shared store has answered, if it has to be asked. */
    public CompletableFuture<?> reserveShared() {
        return CompletableFuture.completedFuture(rates)
                .thenCompose(checker -> checker.spendShared(ticket.policies(), ticket.request(), this))
                .thenAccept(this::conclude)
                .whenComplete((done, fault) -> {
                    if (ticket.state() != Ticket.State.ADMITTED) {
                        releasePermits();
                    }
                });
    }

    public void refuseIfOverLimit() {
        RateCheck check = rates.peek(ticket.policies(), ticket.request());
        if (check.result() == RateCheck.Result.LIMITED) {
            conclude(check);
        }
    }

    /** Takes every live permit or none. A dry run is asked too, unless its own rate limits would have refused. */
    @Override
    public boolean tryAcquirePermits(List<String> overDryLimits) {
        for (PermitRequest request : permitRequests) {
            AppliedPolicy applied = request.applied();
            if (applied.dryRun ? !overDryLimits.contains(applied.policy.name) : refused == null) {
                applied.permit = request.limiter().tryAcquire(priority, request.fairShareKey());
                if (applied.permit == null && applied.dryRun) {
                    wouldShed.add(applied);
                } else if (applied.permit == null) {
                    refused = request;
                }
            }
        }
        if (refused != null) {
            releasePermits();
        }
        return refused == null;
    }

    private void releasePermits() {
        ticket.policies().forEach(AppliedPolicy::release);
    }

    private void conclude(RateCheck check) {
        List<String> wouldReject = countDryRuns(check);
        switch (check.result()) {
            case PASSED -> {
                for (AppliedPolicy applied : ticket.policies()) {
                    if (!wouldReject.contains(applied.policy.name)) {
                        applied.policy.state.allowed.increment();
                    }
                }
                ticket.admit(check, wouldReject);
            }
            case LIMITED -> {
                policyNamed(check.violated().get(0)).state.limited.increment();
                String service = ticket.request().placement().service();
                check.violated().forEach(name -> policyNamed(name).recordLimited(service));
                long burst = Objects.requireNonNull(check.window()).burst();
                ticket.refuse(Ticket.State.LIMITED, check, check.violated(), burst, wouldReject);
            }
            case NO_PERMIT -> {
                PermitRequest full = Objects.requireNonNull(refused);
                ActivePolicy policy = full.applied().policy;
                policy.state.shed.increment();
                ticket.refuse(
                        Ticket.State.SHED,
                        check,
                        List.of(policy.name),
                        full.limiter().limit(),
                        wouldReject);
            }
            case STORE_UNREACHABLE -> {
                policyNamed(check.violated().get(0)).state.shed.increment();
                ticket.refuse(Ticket.State.STORE_UNREACHABLE, check, check.violated(), 0, wouldReject);
            }
        }
    }

    /** Counts and names the dry runs that would refuse, for their rate or their concurrency. */
    private List<String> countDryRuns(RateCheck check) {
        if (check.overDryLimits().isEmpty() && wouldShed.isEmpty()) {
            return List.of();
        }
        List<String> names = new ArrayList<>();
        for (AppliedPolicy applied : ticket.policies()) {
            if (check.overDryLimits().contains(applied.policy.name) || wouldShed.contains(applied)) {
                applied.policy.state.wouldReject.increment();
                names.add(applied.policy.name);
            }
        }
        return names;
    }

    private ActivePolicy policyNamed(String name) {
        for (AppliedPolicy applied : ticket.policies()) {
            if (applied.policy.name.equals(name)) {
                return applied.policy;
            }
        }
        throw new IllegalStateException("Policy " + name + " does not apply to this request");
    }
}
