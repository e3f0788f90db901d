package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.statistics.RequestTotals;
import org.jspecify.annotations.Nullable;

/** Counts a decision for operators: once for the instance, and once for each policy. The ticket's monitor is held. */
final class Counting {

    private Counting() {}

    /** Only the first call for each route counts. */
    static void count(Ticket ticket) {
        Plan plan = ticket.plan;
        Reason reason = ticket.reason();
        if (ticket.counted || (reason == null && (plan.policies.isEmpty() || !ticket.mode.takes()))) {
            return;
        }
        ticket.counted = true;
        if (ticket.mode != Ticket.Mode.BY_KEY) {
            countInTotals(plan, reason);
        }
        for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
            if (claim.round.request.equals(ticket.request()) && claim.round.phase != Round.Phase.DRY_BODY) {
                claim.count();
            }
        }
        if (reason == Reason.BANNED) {
            return;
        }
        boolean named = false;
        for (int i = 0; i < plan.policies.size(); i++) {
            AppliedPolicy policy = plan.policies.get(i);
            boolean later = plan.watchesBody(policy) && ticket.progress.reached(Progress.ADMITTED);
            if (!later && ((reason != null && !policy.dryRun()) || !plan.metEarlier(policy))) {
                named |= countFor(policy, ticket, ticket.request(), named);
            }
        }
    }

    /** For the dry runs that have watched the body. */
    static void countDryRuns(Round round) {
        for (Claim claim = round.ticket.claims; claim != null; claim = claim.next) {
            if (claim.round.equals(round)) {
                claim.count();
            }
        }
        for (AppliedPolicy policy : round.plan.policies) {
            if (round.plan.watchesBody(policy)
                    && round.request.meetsConditionsOf(policy.policy()) != ConditionMatch.NO_READING) {
                countFor(policy, round.ticket, round.request, true);
            }
        }
    }

    /** A policy counts a request once, however many of its limits had to estimate the cost. */
    static void countEstimate(Claim estimated) {
        for (Claim claim = estimated.round.ticket.claims; claim != null; claim = claim.next) {
            if (claim.estimated && claim.limit.policy.name().equals(estimated.limit.policy.name())) {
                return;
            }
        }
        estimated.estimated = true;
        estimated.limit.policy.policy().state().estimated.increment();
    }

    private static void countInTotals(Plan plan, @Nullable Reason reason) {
        RequestTotals totals = plan.engine.state().totals();
        if (reason == Reason.BANNED) {
            totals.banned.increment();
        } else if (reason != null) {
            (reason.blamesClient() ? totals.limited : totals.shed).increment();
        } else if (!plan.metAnyEarlier()) {
            totals.allowed.increment();
        }
    }

    /** Tells whether the policy refuses. Only the first that does, which is named to the client, counts the refusal. */
    private static boolean countFor(AppliedPolicy applied, Ticket ticket, RequestView request, boolean otherIsNamed) {
        ActivePolicy policy = applied.policy();
        PolicyState state = policy.state();
        Reason reason = ticket.reason();
        if (policy.options().concurrency() != null) {
            state.requestsTo(request.placement().service()).increment();
        }
        if (applied.dryRun() && Findings.anyRefuses(ticket.claims, applied)) {
            state.wouldReject.increment();
            policy.note(AffectedRequests.Effect.WOULD_REFUSE, request);
            return false;
        }
        if (reason == null) {
            state.allowed.increment();
            return false;
        }
        if (applied.dryRun() || Findings.refuserUnder(ticket, applied, reason.group) == null) {
            return false;
        }
        if (!otherIsNamed) {
            state.refusedFor(reason).increment();
            policy.note(effectOf(reason), request);
        }
        for (Claim claim = ticket.claims; claim != null; claim = claim.next) {
            if (claim.refusal == Reason.OVER_RATE && claim.refusesUnder(applied)) {
                policy.recordLimited(request.placement().service());
                break;
            }
        }
        return true;
    }

    private static AffectedRequests.Effect effectOf(Reason reason) {
        if (reason.blamesClient()) {
            return AffectedRequests.Effect.LIMITED;
        }
        return reason == Reason.SHED ? AffectedRequests.Effect.SHED : AffectedRequests.Effect.UNAVAILABLE;
    }
}
