package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.adaptive.AdaptiveController;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the limiters and the {@link AdaptiveController} how one route's upstream has done. Safe for any thread. */
public final class Feedback {

    private final Ticket ticket;
    private final Plan plan;
    private final RequestView request;

    /** Null unless a policy is adaptive. */
    private final @Nullable Call call;

    Feedback(Ticket ticket) {
        this.ticket = ticket;
        this.plan = ticket.plan;
        this.request = ticket.request();
        this.call = plan.adaptive.isEmpty() ? null : describe();
    }

    private Call describe() {
        for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
            if (claim instanceof PermitClaim permit && claim.round.request.equals(request)) {
                return permit.call;
            }
        }
        return plan.engine.state().calls.describe(plan, plan.adaptive.get(0), request);
    }

    /** Reports one try. */
    public void recordOutcome(Outcome outcome, long latencyNanos) {
        forEachPermit(permit -> permit.record(outcome, latencyNanos));
        for (AppliedPolicy applied : plan.adaptive) {
            applied.policy().recordOutcome(service(), Objects.requireNonNull(call), outcome, latencyNanos);
        }
    }

    /** Reports that the client left during a try, before the upstream's headers. */
    public void recordDeparture(long elapsedNanos) {
        forEachPermit(permit -> permit.callerLeft(elapsedNanos));
        for (AppliedPolicy applied : plan.adaptive) {
            applied.policy().recordDeparture(service(), Objects.requireNonNull(call), elapsedNanos);
        }
    }

    private void forEachPermit(Consumer<HeldPermit> report) {
        synchronized (ticket) {
            for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
                if (claim instanceof PermitClaim own
                        && own.permit != null
                        && !own.leavesItToInstances
                        && claim.round.request.equals(request)) {
                    report.accept(own.permit);
                }
            }
        }
    }

    public boolean heeds(AdaptiveOptions.OriginSignal signal) {
        for (AppliedPolicy applied : plan.policies) {
            if (applied.policy().heeds(signal)) {
                return true;
            }
        }
        return false;
    }

    /** Passes the upstream's wish for a pause to the policies that heed this kind of signal, here and in the fleet. */
    public void backOff(AdaptiveOptions.OriginSignal signal, Duration wait) {
        for (AppliedPolicy applied : plan.policies) {
            if (applied.policy().heeds(signal)) {
                applied.policy().backOff(service(), wait);
                applied.policy().announceBackoff(service(), wait);
            }
        }
    }

    private String service() {
        return plan.placement.service();
    }
}
