package io.github.headgate.core.admission;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.internal.rate.DeprecatedEvaluations;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.Receipt;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;

/**
 * What an admitted request owes its policies: its outcomes, its charges and its permits. Safe for any thread.
 *
 * @deprecated Only the deprecated methods of {@link Generation} return it.
 */
@Deprecated
public final class Passage {

    private final Ticket ticket;

    Passage(Ticket ticket) {
        this.ticket = ticket;
    }

    /** Whether any policy learns from the upstream's answers. */
    public boolean wantsOutcomes() {
        return ticket.wantsOutcomes();
    }

    public boolean holdsPermits() {
        return ticket.holdsPermits();
    }

    /** Whether any rule spends after the response. */
    public boolean owesCharges() {
        return ticket.owesCharges();
    }

    /** Reports one attempt at the upstream. */
    public void record(Outcome outcome, long latencyNanos) {
        ticket.recordOutcome(outcome, latencyNanos);
    }

    public boolean heeds(AdaptiveOptions.OriginSignal signal) {
        return ticket.heeds(signal);
    }

    /** Passes the upstream's wish for a pause to the policies that heed this kind of signal. */
    public void backOff(AdaptiveOptions.OriginSignal signal, Duration wait) {
        ticket.backOff(signal, wait);
    }

    /** Spends the charges, once, and returns the tightest of the budgets that were charged. */
    public Evaluation.Admitted settle(Receipt receipt) {
        RateCheck charged = ticket.settle(receipt);
        return charged == null
                ? Evaluation.Admitted.UNLIMITED
                : (Evaluation.Admitted) DeprecatedEvaluations.of(charged);
    }

    /** Gives back the permits that are held until the final response headers. */
    public void headersArrived() {
        ticket.onHeaders();
    }

    /** Gives back every permit still held. Outcomes and charges may still follow. */
    public void close() {
        ticket.close();
    }
}
