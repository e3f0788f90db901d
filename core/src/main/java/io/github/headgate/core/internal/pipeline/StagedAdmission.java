package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.metering.Metering;
import io.github.headgate.core.internal.metering.OpenRequests;
import io.github.headgate.core.internal.policy.StagedPolicy;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.quota.QuotaLine;
import io.github.headgate.core.internal.rate.Booking;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.rate.PermitStep;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.internal.rate.RateChecker;
import io.github.headgate.core.internal.rate.StagedRules;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Admits a request that meets a {@link StagedPolicy}, and so cannot be decided in one locked step. What each stage spends goes
 * into its {@link Holdings}, and comes back if a later one refuses.
 *
 * <p>The limits that need no body come before the body is read. A turn under a rate limit is booked after all else but the
 * {@link Reservation}, so that the request leaves when its turn comes.
 */
final class StagedAdmission {

    private static final PermitStep NO_PERMITS = overDryLimits -> true;

    private final Ticket ticket;
    private final RequestView request;
    private final Holdings holdings;
    private final RateChecker rates;
    private final OpenRequests open;
    private final Deque<Supplier<@Nullable CompletableFuture<?>>> stages = new ArrayDeque<>();
    private final Set<CompiledRule> paid = Collections.newSetFromMap(new IdentityHashMap<>());

    private boolean lookedAgain;

    StagedAdmission(Ticket ticket) {
        this.ticket = ticket;
        this.request = ticket.request();
        this.rates = ticket.pipeline.rates();
        this.open = ticket.pipeline.open();
        this.holdings = new Holdings(ticket);
        ticket.holdings = holdings;
    }

    /** Null once the ticket is decided; otherwise a future that completes when it is. */
    @Nullable
    CompletableFuture<?> run() {
        List<AppliedPolicy> readers = ticket.policies().stream()
                .filter(applied -> applied.policy.readsBodyOf(request))
                .toList();
        stages.add(this::refuseIfKnownToBeOver);
        addInFlightStages(false);
        if (!readers.isEmpty()) {
            stages.add(
                    () -> book(unpaid((applied, rule) -> !needsBody(rule) && applied.policy.maxWaitNanos(rule) == 0)));
            // Apart, so that what only a dry run asks of the body cannot have it refused.
            stages.add(() ->
                    readBody(readers.stream().filter(applied -> !applied.dryRun).toList(), true));
            stages.add(() ->
                    readBody(readers.stream().filter(applied -> applied.dryRun).toList(), false));
            stages.add(this::findQuotasByBody);
            addInFlightStages(true);
        }
        stages.add(this::holdEstimates);
        stages.add(this::awaitTurn);
        stages.add(() -> new Reservation(ticket, unpaid((applied, rule) -> true)).reserve());
        try {
            return runNext();
        } catch (RuntimeException fault) {
            holdings.end(); // The caller never gets the ticket to close.
            throw fault;
        }
    }

    private @Nullable CompletableFuture<?> runNext() {
        while (!stages.isEmpty() && !ticket.isRefused() && !ticket.isClosed()) {
            CompletableFuture<?> pending = stages.remove().get();
            if (pending != null && (!pending.isDone() || pending.isCompletedExceptionally())) {
                return pending.handle((ignored, fault) -> fault)
                        .thenCompose(fault -> Pipeline.orDone(
                                fault == null || ticket.isClosed()
                                        ? runNext()
                                        : CompletableFuture.failedFuture(fault)));
            }
        }
        return null;
    }

    private static boolean needsBody(CompiledRule rule) {
        return rule.price() != null || ExtendedSelectors.readBody(rule.selectors());
    }

    private List<StagedRules> unpaid(BiPredicate<AppliedPolicy, CompiledRule> wanted) {
        Metering metering = holdings.metering();
        return ticket.policies().stream()
                .map(applied -> new StagedRules(
                        applied,
                        applied.rules().stream()
                                .filter(rule -> !paid.contains(rule) && wanted.test(applied, rule))
                                .toList(),
                        rule -> applied.allowedWait(applied.policy.maxWaitNanos(rule), request),
                        rule -> metering == null ? null : metering.demandOf(rule)))
                .toList();
    }

    /** Spares a request that is bound to be refused the wait for a place. */
    private @Nullable CompletableFuture<?> refuseIfKnownToBeOver() {
        // Only the shared store knows of the turns that were given back on other instances.
        RateCheck check = rates.peek(
                unpaid((applied, rule) ->
                        !needsBody(rule) && (rule.remote() == null || applied.policy.maxWaitNanos(rule) == 0)),
                request);
        if (check.result() == RateCheck.Result.LIMITED) {
            rates.noteKeys(check, request);
            Reservation.refuse(ticket, check);
        }
        return null;
    }

    private void addInFlightStages(boolean byBody) {
        for (AppliedPolicy applied : ticket.policies()) {
            StagedPolicy staged = applied.policy.staged;
            if (staged != null && !applied.openEarlier) {
                staged.inFlight.stream()
                        .filter(limit ->
                                ExtendedSelectors.readBody(limit.options().selectors()) == byBody)
                        .forEach(limit -> stages.add(new InFlightStage(ticket, holdings, applied, limit)::take));
            }
        }
    }

    private @Nullable CompletableFuture<?> readBody(List<AppliedPolicy> readers, boolean live) {
        if (readers.isEmpty()) {
            return null;
        }
        Set<String> fields = readers.stream()
                .flatMap(applied -> Objects.requireNonNull(applied.policy.staged).bodyFields.stream())
                .collect(Collectors.toSet());
        holdings.setReadingBody(true);
        CompletableFuture<RequestView.@Nullable BodyProblem> read =
                request.readBody(new RequestView.BodyNeeds(fields, live));
        ticket.cancelOnClose(read);
        return read.thenAccept(problem -> {
            holdings.setReadingBody(problem != null && live && problem.state().blamesClient());
            if (problem != null && live) {
                ticket.detail = problem.detail();
                ticket.refuse(
                        problem.state(),
                        null,
                        readers.stream().map(applied -> applied.policy.name).toList(),
                        0);
            } else if (problem != null) {
                readers.forEach(applied -> applied.wouldRefuse = true);
            }
        });
    }

    private @Nullable CompletableFuture<?> findQuotasByBody() {
        PlanStage.refusesForQuota(ticket, true);
        return null;
    }

    private @Nullable CompletableFuture<?> holdEstimates() {
        Metering metering = new Metering(request, request.prompt(), open.histories());
        for (AppliedPolicy applied : ticket.policies()) {
            for (CompiledRule rule : applied.rules()) {
                if (rule.price() != null) {
                    metering.add(rule, rule.price(), applied, rates, open.turns());
                }
            }
        }
        QuotaCheck quotas = ticket.quotas;
        List<QuotaLine> lines = quotas == null ? List.of() : quotas.lines();
        for (QuotaLine line : lines) {
            if (line.quota().price() != null) {
                metering.add(line, line.quota().price(), Objects.requireNonNull(quotas));
            }
        }
        if (metering.isEmpty() || refusesForSize(metering)) {
            return null;
        }
        holdings.meter(metering);
        return hold(metering).thenRun(() -> {
            lines.forEach(line -> Optional.ofNullable(metering.demandOf(line)).ifPresent(line::expect));
            if (quotas != null) {
                PlanStage.refusesAsFarAsKnown(ticket, quotas);
            }
        });
    }

    private CompletableFuture<?> hold(Metering metering) {
        return metering.hold(open.holds(), ticket.policies().get(0).policy.sharedHolds(), holdings::add);
    }

    private boolean refusesForSize(Metering metering) {
        Set<String> dry = metering.outgrownBudgets(false).keySet();
        ticket.policies().forEach(applied -> applied.wouldRefuse |= dry.contains(applied.policy.name));
        Map<String, Long> live = metering.outgrownBudgets(true);
        if (!live.isEmpty()) {
            ticket.refuse(
                    Ticket.State.NEVER_FITS,
                    null,
                    List.copyOf(live.keySet()),
                    live.values().iterator().next());
        }
        return !live.isEmpty();
    }

    /** Books all that is left, with no permit, if any of it reserves an estimate or may make the request wait. */
    private @Nullable CompletableFuture<?> awaitTurn() {
        boolean anyToBook = ticket.policies().stream()
                .anyMatch(applied -> applied.rules().stream()
                        .anyMatch(rule -> !paid.contains(rule)
                                && (rule.price() != null || applied.policy.maxWaitNanos(rule) > 0)));
        if (!anyToBook) {
            return null;
        }
        stages.addFirst(this::awaitTurn); // For the rules that the booking leaves unpaid.
        return book(unpaid((applied, rule) -> true));
    }

    private CompletableFuture<?> book(List<StagedRules> due) {
        boolean shared = due.stream().flatMap(part -> part.rules().stream()).anyMatch(rule -> rule.remote() != null);
        CompletableFuture<RateCheck> checked = shared
                ? rates.spendShared(due, request, NO_PERMITS)
                : CompletableFuture.completedFuture(rates.spend(due, request, NO_PERMITS));
        return checked.thenCompose(check -> {
            Metering metering = holdings.metering();
            if (check.result() == RateCheck.Result.LIMITED && metering != null && !lookedAgain) {
                // Another request may have reserved since this one looked, and then its Retry-After must be short.
                lookedAgain = true;
                return Pipeline.orDone(hold(metering));
            }
            if (check.result() != RateCheck.Result.PASSED) {
                Reservation.refuse(ticket, check);
                return Pipeline.orDone(null);
            }
            Booking booking = new Booking(rates, check, request);
            due.forEach(part ->
                    part.rules().stream().filter(rule -> !booking.defers(rule)).forEach(paid::add));
            CompletableFuture<?> turn = null;
            for (AppliedPolicy applied : ticket.policies()) {
                if (applied.policy.name.equals(booking.awaitedPolicy())) {
                    turn = booking.awaitTurn(open.turns(), Objects.requireNonNull(request.scheduler()));
                    applied.policy.state.countAsWaitingUntil(turn);
                    applied.policy.note(AffectedRequests.Effect.WAITED, ticket);
                }
            }
            holdings.add(booking);
            return Pipeline.orDone(turn);
        });
    }
}
