package io.github.headgate.core.internal.admission;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges the dry runs that need a request's body. The request is admitted first and does not wait for this, so that
 * nothing that a dry run asks of the body can change its fate. Only a forecast waits, since it is to show them too.
 */
final class BodyWatch {

    private BodyWatch() {}

    /** @param passed a final round whose plan has such dry runs */
    static void begin(Round passed) {
        Ticket ticket = passed.ticket;
        Round round = new Round(ticket, passed.request, passed.plan, Round.Phase.DRY_BODY, null);
        if (round.isForecast()) {
            watch(round);
            return;
        }
        // It stands in for the claims to come, and notes how far the request gets without them.
        Claim standIn = new FixedClaim(
                Stream.of(round.plan.limits)
                        .filter(limit -> limit.dryRun)
                        .findFirst()
                        .orElseThrow(),
                round,
                null,
                "");
        standIn.progress = Progress.TAKEN;
        ticket.add(standIn);
        ticket.admit();
        Steps.runAside(ticket, () -> watch(round));
    }

    private static void watch(Round round) {
        CompletableFuture<RequestView.@Nullable BodyProblem> body =
                round.request.readBody(Objects.requireNonNull(round.plan.dryBody));
        Steps.after(round.ticket, body, round.isAside(), (problem, brokenOff) -> {
            if (problem == null && brokenOff == null) {
                round.run(round.plan.engine.planner.planAgain(round.plan, round.request).limits);
            } else if (problem == null) {
                conclude(round, null);
            } else {
                Admission.blameReaders(round, problem, true);
                conclude(round, problem.reason());
            }
        });
    }

    /** @param badBody what the body would have been refused for; null if nothing */
    static void conclude(Round round, @Nullable Reason badBody) {
        Ticket ticket = round.ticket;
        if (round.isForecast()) {
            ticket.admit();
            return;
        }
        ticket.catchUp(round);

        List<String> refusing = round.plan.policies.stream()
                .filter(policy -> round.plan.watchesBody(policy) && Findings.stopsSpending(ticket.claims, policy))
                .map(AppliedPolicy::name)
                .toList();
        ticket.remove(claim -> claim.isTaken()
                && claim.limit.dryRun
                && refusing.contains(claim.limit.policy.name())
                && !staysPaid(claim, badBody));
        if (ticket.isEnded()) {
            ticket.end();
        }
        Counting.countDryRuns(round);
    }

    /** A dry run that refuses keeps what a live one would, and its quotas. Another route may need its stand-in. */
    private static boolean staysPaid(Claim claim, @Nullable Reason badBody) {
        return claim instanceof QuotaClaim
                || claim instanceof FixedClaim
                || (badBody != null
                        && claim.limit.roleBeforeBody() == Limit.Role.TAKE
                        && Progress.READING.reached(claim.paidFrom(badBody)));
    }
}
