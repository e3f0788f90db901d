package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.metering.OpenRequests;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.core.internal.override.OverrideTable;
import io.github.headgate.core.internal.rate.RateChecker;
import io.github.headgate.core.internal.statistics.RequestTotals;
import io.github.headgate.core.policy.Selector;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a request through the stages of admission, in order: identify the consumer, refuse a banned client, select the policies, resolve
 * their keys, reserve budgets and permits, waiting for one if need be, and spend the quotas. The {@link Ticket} then settles. Safe for any number of threads.
 *
 * <p>Each stage returns null once the ticket is decided, or else a future that completes when it is. A request that
 * waits for nothing is therefore decided within {@link #admit}, and no stage waits while it holds a lock.
 */
public record Pipeline(
        PolicySelector selector,
        RateChecker rates,
        CallDescriber calls,
        OpenRequests open,
        OverrideTable overrides,
        RequestTotals totals,
        ResponseRules responses) {

    public Pipeline with(ResponseRules rules) {
        return new Pipeline(selector, rates, calls, open, overrides, totals, rules);
    }

    /** The ticket must be {@linkplain Ticket#close closed}, however the request ends. */
    public Ticket admit(RequestView request) {
        return admit(request, null);
    }

    /**
     * Admits a request again, when it is forwarded into another route or tried again. It pays no policy twice, but takes
     * the permits that it lacks.
     */
    public Ticket admit(RequestView request, @Nullable Ticket predecessor) {
        Ticket ticket = new Ticket(this, request, predecessor);
        ticket.decidedBy(identify(ticket, request));
        return ticket;
    }

    /** Refuses a request that is over a rate limit as an anonymous one. Otherwise nothing is spent or counted. */
    public Ticket refuseIfOverLimit(RequestView request) {
        Ticket ticket = new Ticket(this, request, null);
        ClientOverrides clients = overrides.clients;
        if (clients != null) {
            request.setBoost(clients.boostOf(request.ipAddress(), null));
        }
        ticket.apply(selector.select(selector.attachedTo(request), request));
        ticket.decidedBy(after(resolveKeys(ticket, request), ticket, () -> {
            new Reservation(ticket).refuseIfOverLimit();
            return null;
        }));
        return ticket;
    }

    private @Nullable CompletableFuture<?> identify(Ticket ticket, RequestView request) {
        ClientOverrides clients = overrides.clients;
        // First by its address, so that a banned client makes no look-ups in the directory.
        if (clients != null && ticket.refuseIfBanned(clients.banOf(request.ipAddress(), null))) {
            return null;
        }
        List<ActivePolicy> attached = selector.attachedTo(request);
        if (!selector.needsConsumer(request, attached) && (clients == null || !clients.nameConsumers())) {
            return select(ticket, request, attached);
        }
        return after(request.identify(), ticket, () -> select(ticket, request, selector.attachedTo(request)));
    }

    private @Nullable CompletableFuture<?> select(Ticket ticket, RequestView request, List<ActivePolicy> attached) {
        ClientOverrides clients = overrides.clients;
        if (clients != null) {
            String consumer = request.valueOf(Selector.CREDENTIAL);
            if (ticket.refuseIfBanned(clients.banOf(null, consumer))) {
                return null;
            }
            request.setBoost(clients.boostOf(request.ipAddress(), consumer));
        }
        ticket.apply(selector.select(attached, request));
        return ticket.policies().isEmpty() ? null : after(resolveKeys(ticket, request), ticket, () -> reserve(ticket));
    }

    private static @Nullable CompletableFuture<?> reserve(Ticket ticket) {
        if (ticket.meetsPlan() && PlanStage.refuses(ticket)) {
            return null;
        }
        return ticket.needsStages() ? new StagedAdmission(ticket).run() : new Reservation(ticket).reserve();
    }

    private static @Nullable CompletableFuture<?> resolveKeys(Ticket ticket, RequestView request) {
        Set<Selector> resolvers = Set.of();
        for (AppliedPolicy applied : ticket.policies()) {
            if (!applied.policy.resolvers.isEmpty()) {
                resolvers = new HashSet<>(resolvers);
                resolvers.addAll(applied.policy.resolvers);
            }
        }
        return resolvers.isEmpty() ? null : request.resolve(resolvers);
    }

    /** Runs the next stage at once if the answer is there, and otherwise when it comes, unless the client has left. */
    private static @Nullable CompletableFuture<?> after(
            @Nullable CompletableFuture<?> answer, Ticket ticket, Supplier<@Nullable CompletableFuture<?>> nextStage) {
        if (answer == null || (answer.isDone() && !answer.isCompletedExceptionally())) {
            return nextStage.get();
        }
        ticket.cancelOnClose(answer);
        return answer.handle((ignored, fault) -> fault).thenCompose(fault -> {
            if (ticket.isClosed()) {
                return orDone(null);
            }
            return orDone(fault == null ? nextStage.get() : CompletableFuture.failedFuture(fault));
        });
    }

    /** A stage's result as a future, for the stages that continue one. */
    static CompletableFuture<Void> orDone(@Nullable CompletableFuture<?> pending) {
        return pending == null ? CompletableFuture.allOf() : CompletableFuture.allOf(pending);
    }
}
