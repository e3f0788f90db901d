package io.github.headgate.core.admission;

import io.github.headgate.core.internal.pipeline.AppliedPolicy;
import io.github.headgate.core.internal.pipeline.Pipeline;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.Policy;
import java.util.List;

/**
 * The policies that apply to one request, most specific first, and whether each is a dry run for it.
 *
 * @deprecated Only the deprecated methods of {@link Generation} use it.
 */
@Deprecated
public final class Selection {

    private final List<AppliedPolicy> policies;

    Selection(List<AppliedPolicy> policies) {
        this.policies = policies;
    }

    public int size() {
        return policies.size();
    }

    public Policy policy(int index) {
        return policies.get(index).policy().options();
    }

    public boolean runsDry(int index) {
        return policies.get(index).isDryRun();
    }

    /** Whether deciding may take a round trip to the shared store. */
    public boolean isShared() {
        return policies.stream().anyMatch(applied -> applied.policy().options().isShared());
    }

    public boolean includes(String policy) {
        return policies.stream().anyMatch(applied -> applied.policy().name().equals(policy));
    }

    /** A selection may serve several requests, so each ticket gets copies to keep its permits in. */
    Ticket newTicket(Pipeline pipeline, Request request) {
        Ticket ticket = new Ticket(pipeline, new RequestAdapter(request), null);
        ticket.apply(policies.stream()
                .map(applied -> new AppliedPolicy(applied.policy(), request.service(), applied.isDryRun()))
                .toList());
        return ticket;
    }
}
