package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.concurrency.LimiterSnapshot;
import io.github.headgate.core.internal.hold.Hold;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.core.internal.policy.StagedPolicy;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.quota.QuotaLine;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.internal.rate.StagedRules;
import io.github.headgate.core.policy.Selector;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What would become of a request now, by the pipeline's own checks in their own order. It spends and counts nothing, and it
 * blocks. The local copies of shared budgets must be fresh.
 *
 * @param state {@code ADMITTED}, or the first reason to refuse
 * @param policies all that would refuse, for whichever reason
 * @param retryAfter zero where nobody can tell
 */
public record Forecast(Ticket.State state, List<String> policies, Duration retryAfter) {

    private static final Forecast ADMITTED = new Forecast(Ticket.State.ADMITTED, List.of(), Duration.ZERO);

    public static Forecast of(Pipeline pipeline, RequestView request, List<AppliedPolicy> selected) {
        ClientOverrides clients = pipeline.overrides().clients;
        Duration ban =
                clients == null ? null : clients.banOf(request.ipAddress(), request.valueOf(Selector.CREDENTIAL));
        if (ban != null) {
            return new Forecast(Ticket.State.BANNED, List.of(Ticket.BAN), ban);
        }
        List<AppliedPolicy> live =
                selected.stream().filter(applied -> !applied.dryRun).toList();
        Forecast noConsumer = refusal(
                request.isLookupFailed() ? Ticket.State.DIRECTORY_UNREACHABLE : Ticket.State.NO_CONSUMER,
                live,
                applied -> applied.policy.requiresConsumer
                        && (request.isLookupFailed() || request.valueOf(Selector.CREDENTIAL) == null));
        if (noConsumer.state == Ticket.State.NO_CONSUMER) {
            live.forEach(applied -> applied.addressRulesOnly = true);
            return rateLimits(pipeline, request, live).or(noConsumer);
        }
        return noConsumer
                .or(quotas(request, live))
                .or(rateLimits(pipeline, request, live))
                .or(refusal(
                        Ticket.State.OVER_IN_FLIGHT, live, applied -> hasNoPlace(pipeline, request, applied.policy)))
                .or(refusal(Ticket.State.SHED, live, Forecast::isFull));
    }

    private Forecast or(Forecast later) {
        return state == Ticket.State.ADMITTED
                ? later
                : new Forecast(
                        state,
                        Stream.concat(policies.stream(), later.policies.stream())
                                .distinct()
                                .toList(),
                        retryAfter);
    }

    private static Forecast refusal(Ticket.State reason, List<AppliedPolicy> live, Predicate<AppliedPolicy> refuses) {
        List<String> names = live.stream()
                .filter(refuses)
                .map(applied -> applied.policy.name)
                .toList();
        return names.isEmpty() ? ADMITTED : new Forecast(reason, names, Duration.ZERO);
    }

    private static Forecast quotas(RequestView request, List<AppliedPolicy> live) {
        QuotaCheck check = new QuotaCheck(
                live.stream()
                        .flatMap(applied -> applied.policy.quotas.stream()
                                .map(quota -> new QuotaLine.Member(applied.policy.name, quota, false)))
                        .toList(),
                request);
        check.read().join();
        Forecast over = refusal(Ticket.State.OVER_QUOTA, live, applied -> check.isOverLimitOf(applied.policy.name));
        return new Forecast(over.state, over.policies, Duration.ofSeconds(check.waitSeconds()));
    }

    private static Forecast rateLimits(Pipeline pipeline, RequestView request, List<AppliedPolicy> live) {
        RateCheck check = pipeline.rates()
                .peek(
                        live.stream()
                                .map(applied -> new StagedRules(
                                        applied,
                                        applied.rules(),
                                        rule -> applied.addressRulesOnly
                                                ? 0
                                                : applied.allowedWait(applied.policy.maxWaitNanos(rule), request),
                                        rule -> null))
                                .toList(),
                        request);
        return check.result() == RateCheck.Result.LIMITED
                ? new Forecast(Ticket.State.LIMITED, check.violated(), Duration.ofNanos(check.resetNanos()))
                : ADMITTED;
    }

    private static boolean hasNoPlace(Pipeline pipeline, RequestView request, ActivePolicy policy) {
        return policy.staged != null
                && policy.staged.inFlight.stream()
                        .anyMatch(limit -> limit.options().maxWait().isZero()
                                && placesTaken(pipeline, request, policy, limit) >= limit.placesFor(request));
    }

    /** How many requests the caller's key has in flight. */
    public static long placesTaken(
            Pipeline pipeline, RequestView request, ActivePolicy policy, StagedPolicy.InFlightLimit limit) {
        Hold none = InFlightStage.ask(pipeline, request, policy, limit, 0, false);
        try {
            // Even no place at all is refused behind a request that waits for one.
            return none.answer().join() == Hold.Result.GRANTED ? none.heldBefore() : limit.placesFor(request);
        } finally {
            none.release();
        }
    }

    private static boolean isFull(AppliedPolicy applied) {
        if (applied.policy.concurrency == null || applied.service.isEmpty()) {
            return false;
        }
        LimiterSnapshot limiter = applied.policy.limiterFor(applied.service).snapshot();
        return limiter.inFlight() >= limiter.limit();
    }
}
