package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.override.ClientOverrides;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The steps that lead a request to its rounds, in order: find its consumer, refuse a banned client, find its plan,
 * resolve its keys, and read its body. A step that has to wait for something hands the rest to {@link Steps#await}.
 */
final class Admission {

    private Admission() {}

    /** @param previous the plan of the route that has forwarded the request, if one has */
    static void begin(Ticket ticket, RateLimitEngine engine, @Nullable Plan previous) {
        RequestView request = ticket.request();
        if (ticket.mode == Ticket.Mode.BY_KEY) {
            apply(ticket, engine.planner.planOf(engine.planner.attachedTo(Placement.UNROUTED, List.of()), request));
            return;
        }
        ClientOverrides clients = engine.state().overrides().clients;
        boolean screens = ticket.mode == Ticket.Mode.SCREEN;
        // First by its address, so that a banned client makes no look-ups in the directory.
        if (clients != null && !screens && ticket.refuseIfBanned(clients.banOf(request.ipAddress(), null))) {
            return;
        }
        Planner.Attached attached = engine.planner.attachedTo(request.placement(), List.of());
        boolean needsConsumer = attached.needsConsumer()
                || (request.alwaysNeedsConsumer()
                        && !request.placement().route().isEmpty())
                || (clients != null && clients.nameConsumers());
        if (needsConsumer && !screens) {
            Steps.await(
                    ticket,
                    request.identify(),
                    known -> select(
                            ticket,
                            engine,
                            engine.planner.attachedTo(request.placement(), engine.planner.consumerPoliciesOf(request)),
                            previous));
        } else {
            select(ticket, engine, attached, previous);
        }
    }

    private static void select(
            Ticket ticket, RateLimitEngine engine, Planner.Attached attached, @Nullable Plan previous) {
        RequestView request = ticket.request();
        ClientOverrides clients = engine.state().overrides().clients;
        if (clients != null) {
            if (ticket.refuseIfBanned(clients.banOf(null, request))) {
                return;
            }
            request.setBoost(clients.boostOf(request.ipAddress(), request));
        }
        if (ticket.mode == Ticket.Mode.SCREEN) {
            apply(ticket, engine.planner.ratesOf(attached, request));
        } else if (previous == null) {
            apply(ticket, engine.planner.planOf(attached, request));
        } else {
            apply(ticket, engine.planner.planAfter(previous, attached, request));
        }
    }

    private static void apply(Ticket ticket, Plan plan) {
        ticket.plan = plan;
        if (!plan.resolvers.isEmpty()) {
            Steps.await(ticket, ticket.request().resolve(plan.resolvers), resolved -> firstRound(ticket));
        } else if (plan.plain) {
            firstRound(ticket); // No other thread can get at the ticket, so this spares the common request a lock.
        } else {
            synchronized (ticket) {
                firstRound(ticket);
            }
        }
    }

    private static void firstRound(Ticket ticket) {
        run(ticket, ticket.plan.liveBody == null ? Round.Phase.FINAL : Round.Phase.HEADERS);
    }

    private static void run(Ticket ticket, Round.Phase phase) {
        new Round(ticket, ticket.request(), ticket.plan, phase, null).run(ticket.plan.limits);
    }

    static void onPassed(Round round) {
        Ticket ticket = round.ticket;
        switch (round.phase) {
            case HEADERS -> readBody(round);
            case FINAL -> {
                if (round.plan.extent == Plan.Extent.ADDRESS_RATES) {
                    ticket.refuse(Reason.NO_CONSUMER);
                } else if (round.plan.dryBody == null) {
                    ticket.admit();
                } else {
                    BodyWatch.begin(round);
                }
            }
            case DRY_BODY -> BodyWatch.conclude(round, null);
            case INSTANCE -> ticket.admitToInstance();
        }
    }

    private static void readBody(Round round) {
        Ticket ticket = round.ticket;
        ticket.advance(Progress.READING);
        Steps.await(ticket, round.request.readBody(Objects.requireNonNull(round.plan.liveBody)), problem -> {
            if (problem == null) {
                ticket.onBodyRead();
                ticket.plan = round.plan.engine.planner.planAgain(round.plan, round.request);
                run(ticket, Round.Phase.FINAL);
            } else {
                blameReaders(round, problem, false);
                ticket.refuse(problem.reason());
            }
        });
    }

    /** Has each limit that needs the body, among the live ones or the dry runs, refuse for it. */
    static void blameReaders(Round round, RequestView.BodyProblem problem, boolean dryRuns) {
        for (Limit limit : round.plan.limits) {
            if (limit.needsBody && limit.dryRun == dryRuns) {
                round.ticket.add(new FixedClaim(limit, round, problem.reason(), problem.detail()));
            }
        }
    }
}
