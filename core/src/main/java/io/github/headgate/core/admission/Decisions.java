package io.github.headgate.core.admission;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.internal.rate.DeprecatedEvaluations;
import io.github.headgate.core.rate.Evaluation;

/** Gives a ticket in the form that the deprecated methods of {@link Generation} return. */
@SuppressWarnings("deprecation")
final class Decisions {

    private Decisions() {}

    static Decision of(Ticket ticket) {
        Evaluation budget = DeprecatedEvaluations.of(ticket.rateCheck());
        if (budget instanceof Evaluation.Admitted admitted) {
            return new Decision.Admitted(admitted, new Passage(ticket), ticket.wouldReject());
        }
        if (budget instanceof Evaluation.Limited limited) {
            return new Decision.Limited(limited);
        }
        String policy = ticket.violated().get(0);
        return ticket.state() == Ticket.State.SHED
                ? new Decision.Shed(policy, (int) ticket.limit(), ticket.wouldReject())
                : new Decision.Unavailable(policy, ticket.wouldReject());
    }
}
