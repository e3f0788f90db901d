package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.policy.BodyPrice;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a request's policies need the gateway to do after admission. It covers every route that the request has met.
 *
 * @param meetsPolicies whether any policy applies, so that there is a verdict and perhaps headers to write
 * @param end whether anything is held or still owed, so that the gateway has to report how the request goes and ends
 * @param billed whether a limit is paid only once the request is {@linkplain Ticket#onServed served}
 * @param permits whether the latest route needs a permit
 * @param instances whether each instance of its service, if that is load-balanced, has a limiter
 * @param steers whether a request for a full instance may be given to the balancer again
 * @param readsBody whether a policy reads the request's body, or watches it go by
 * @param untilBodyEnds whether a place or a reservation is held until {@link Milestone#BODY}
 * @param metering how the response's body is to be read
 * @param costFields the paths of the {@code cost-field}s to look for in it
 */
public record Duties(
        boolean meetsPolicies,
        boolean end,
        boolean billed,
        boolean permits,
        boolean instances,
        boolean steers,
        boolean readsBody,
        boolean untilBodyEnds,
        Metering metering,
        Set<String> costFields) {

    public enum Metering {
        NONE,
        /** For a dry run, which must not change the request. */
        IF_READABLE,
        /** The request may be changed to get a readable response. */
        LIVE
    }

    static Duties of(Plan plan) {
        List<Limit> all = plan.all().flatMap(each -> Stream.of(each.limits)).toList();
        List<PermitLimit> permits = Stream.of(plan.limits)
                .filter(PermitLimit.class::isInstance)
                .map(PermitLimit.class::cast)
                .toList();
        List<Limit> priced = all.stream().filter(limit -> limit.price != null).toList();
        Metering metering = priced.stream().anyMatch(limit -> !limit.dryRun) ? Metering.LIVE : Metering.IF_READABLE;
        return new Duties(
                plan.all().anyMatch(each -> !each.policies.isEmpty()),
                !all.stream().allMatch(Plan::isPlain),
                all.stream().anyMatch(limit -> limit.price != null || limit instanceof QuotaClaim.QuotaLimit),
                !permits.isEmpty(),
                permits.stream().anyMatch(limit -> limit.options.limitsInstances()),
                permits.stream()
                        .anyMatch(limit -> limit.options.steer() && limit.options.limitsInstances() && !limit.dryRun),
                all.stream().anyMatch(limit -> limit.needsBody),
                all.stream().anyMatch(limit -> limit.endsAt() == Milestone.BODY),
                priced.isEmpty() ? Metering.NONE : metering,
                priced.stream()
                        .flatMap(limit ->
                                limit.price instanceof BodyPrice.Field field ? Stream.of(field.path()) : Stream.empty())
                        .collect(Collectors.toUnmodifiableSet()));
    }
}
