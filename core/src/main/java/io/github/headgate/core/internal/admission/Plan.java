package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.ModelUse;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.rate.ActiveRule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits that a set of policies has for requests of one placement, in lock order. Immutable. */
final class Plan {

    /** Which of the policies' limits apply. */
    enum Extent {
        ALL,
        /** For a request that uses no upstream. It does not wait, and its body is not read. */
        RATES,
        /** For one that lacks a consumer. It pays the limits of its address, but none that others share. */
        ADDRESS_RATES
    }

    final RateLimitEngine engine;
    final Placement placement;
    final Extent extent;

    /** Most specific first. */
    final List<AppliedPolicy> policies;

    /** The plan that the request had before it was forwarded, if it was. */
    final @Nullable Plan earlier;

    final Priority priority;
    final Limit[] limits;
    final Set<Selector> resolvers;

    /** Null if no live policy reads the body, and likewise for the dry runs. */
    final RequestView.@Nullable BodyNeeds liveBody;

    final RequestView.@Nullable BodyNeeds dryBody;

    /** The policies whose factor hears how the upstream does. */
    final List<AppliedPolicy> adaptive;

    /** The live policies with {@code require-consumer}. */
    final List<AppliedPolicy> requiringConsumer;

    /** Whether a policy has conditions on the body, so that the request is planned again once that is read. */
    final boolean testsBody;

    final boolean chargesModels;

    final boolean hasDryRuns;
    final boolean shared;

    /**
     * Whether it has only local rate limits that are paid at once. Such a request waits for nothing and holds nothing.
     */
    final boolean plain;

    final Duties duties;

    Plan(
            RateLimitEngine engine,
            Placement placement,
            List<AppliedPolicy> policies,
            Extent extent,
            @Nullable Plan earlier) {
        this.engine = engine;
        this.placement = placement;
        this.policies = policies;
        this.extent = extent;
        this.earlier = earlier;

        this.priority = priorityOf(policies);
        List<Limit> all = findLimits();
        this.limits = all.toArray(Limit[]::new);
        this.resolvers = policies.stream()
                .flatMap(each -> each.policy().resolvers().stream())
                .collect(Collectors.toUnmodifiableSet());
        this.liveBody = bodyNeeds(all, true);
        this.dryBody = bodyNeeds(all, false);
        this.adaptive = policies.stream().filter(this::feedsFactor).toList();
        this.requiringConsumer = all.stream()
                .filter(limit -> limit instanceof FixedClaim.ConsumerLimit && !limit.dryRun)
                .map(limit -> limit.policy)
                .toList();
        this.testsBody =
                policies.stream().anyMatch(each -> !each.policy().testedFields.isEmpty());
        this.chargesModels = !placement.route().isEmpty() && all.stream().anyMatch(Limit::isOfModels);
        this.hasDryRuns = policies.stream().anyMatch(AppliedPolicy::dryRun);
        this.shared = all.stream().anyMatch(limit -> limit.shared);
        this.plain = all.stream().allMatch(Plan::isPlain);
        this.duties = Duties.of(this);
    }

    /** Whether the request only reads what an earlier call to a model has cost. */
    boolean readsResult(RequestView request) {
        return chargesModels && request.modelUse() == ModelUse.READ;
    }

    static boolean isPlain(Limit limit) {
        return limit instanceof RateLimit rate
                && rate.maxWaitNanos == 0
                && rate.charge == null
                && !rate.shared
                && !rate.needsBody;
    }

    /** That of the most specific policy that states one. No dry run lowers it. */
    private static Priority priorityOf(List<AppliedPolicy> policies) {
        for (AppliedPolicy applied : policies) {
            Priority own = applied.policy().options().priority();
            if (own != null && (own == Priority.SHEDDABLE ? !applied.dryRun() : applied.mayGrant())) {
                return own;
            }
        }
        return Priority.NORMAL;
    }

    private List<Limit> findLimits() {
        List<Limit> found = new ArrayList<>();
        int rules = 0;
        for (AppliedPolicy applied : policies) {
            Policy options = applied.policy().options();
            if (options.requireConsumer()) {
                found.add(new FixedClaim.ConsumerLimit(applied));
            }
            for (ActiveRule rule : applied.policy().rules()) {
                if (extent != Extent.ADDRESS_RATES
                        || (RateLimit.selectsAddress(rule.selectors())
                                && options.when().body().isEmpty())) {
                    found.add(new RateLimit(applied, rule, rules++, this));
                }
            }
            if (extent == Extent.ALL) {
                applied.policy()
                        .inFlight()
                        .forEach(limit -> found.add(new PlaceClaim.PlaceLimit(applied, limit, this)));
                if (options.concurrency() != null && !placement.service().isEmpty()) {
                    found.add(new PermitLimit(applied, options.concurrency()));
                }
            }
        }
        if (extent == Extent.ALL) {
            QuotaCheck.Member.byName(policies.stream()
                            .flatMap(applied -> applied.policy().quotaMembers(applied.dryRun())))
                    .forEach(members -> found.add(quotaLimit(members)));
        }
        // A dry run that was met before is watching the body already, though a narrower plan would not read it.
        found.removeIf(limit -> limit.dryRun && (limit.needsBody || extent != Extent.ALL) && metEarlier(limit.policy));
        found.sort(Comparator.comparingLong(Limit::lockRank));
        return found;
    }

    private Limit quotaLimit(List<QuotaCheck.Member> members) {
        QuotaCheck.Member first =
                members.stream().filter(member -> !member.dryRun()).findFirst().orElse(members.get(0));
        AppliedPolicy policy = policies.stream()
                .filter(each -> each.name().equals(first.policy()))
                .findFirst()
                .orElseThrow();
        String name = first.quota().options().name();
        // A live quota does not wait for the body on account of a dry run.
        Predicate<AppliedPolicy> counts = each ->
                first.dryRun() || !each.dryRun() || each.policy().testedFields.isEmpty();
        List<AppliedPolicy> deciding = policies.stream()
                .filter(counts)
                .filter(each -> each.policy().options().quotas().stream()
                        .anyMatch(quota -> quota.name().equals(name)))
                .toList();
        List<QuotaCheck.Member> kept = members.stream()
                .filter(member -> deciding.stream().anyMatch(each -> each.name().equals(member.policy())))
                .toList();
        return new QuotaClaim.QuotaLimit(policy, first.quota(), kept, costOf(name, first.dryRun()), deciding, this);
    }

    /** The highest that is stated for the name, or else one. A path that may be read as another is never free. */
    private long costOf(String quota, boolean dryRun) {
        return policies.stream()
                .filter(applied -> dryRun || !applied.dryRun())
                .flatMapToLong(applied -> applied.policy().options().quotas().stream()
                        .filter(options -> options.name().equals(quota) && options.statedCost() != null)
                        .mapToLong(QuotaOptions::cost)
                        .filter(cost -> cost > 0 || applied.mayGrant() || dryRun))
                .max()
                .orElse(1);
    }

    private static RequestView.@Nullable BodyNeeds bodyNeeds(List<Limit> limits, boolean live) {
        List<Limit> readers = limits.stream()
                .filter(limit -> limit.needsBody && limit.dryRun != live)
                .toList();
        Set<String> fields =
                readers.stream().flatMap(limit -> limit.bodyFields.stream()).collect(Collectors.toUnmodifiableSet());
        return readers.isEmpty() ? null : new RequestView.BodyNeeds(fields, live);
    }

    /** A fallback's success must not hide the first upstream's failure from a factor that the two share. */
    private boolean feedsFactor(AppliedPolicy applied) {
        AdaptiveOptions options = applied.policy().options().adaptive();
        return options != null
                && !placement.service().isEmpty()
                && (options.scope() == Scope.SERVICE
                        || before().noneMatch(plan -> plan.includes(applied)
                                && !plan.placement.service().isEmpty()
                                && !plan.placement.service().equals(placement.service())));
    }

    private Stream<Plan> before() {
        return Stream.iterate(earlier, Objects::nonNull, plan -> plan.earlier);
    }

    /** This plan and the earlier ones, the latest first. */
    Stream<Plan> all() {
        return Stream.concat(Stream.of(this), before());
    }

    private boolean includes(AppliedPolicy applied) {
        return policies.stream().anyMatch(own -> own.name().equals(applied.name()));
    }

    boolean metEarlier(AppliedPolicy applied) {
        return earlier != null && before().anyMatch(plan -> plan.includes(applied));
    }

    boolean metAnyEarlier() {
        return earlier != null && before().anyMatch(plan -> !plan.policies.isEmpty());
    }

    /** Whether it is a dry run that is judged only once the body has passed. */
    boolean watchesBody(AppliedPolicy applied) {
        return dryBody != null
                && applied.dryRun()
                && Stream.of(limits).anyMatch(limit -> limit.needsBody && limit.policy.equals(applied));
    }

    /** For a request that comes from another route, whose policies still replace those that they name. */
    Plan after(Plan previous) {
        Set<String> replaced = replacedBy(previous.all().flatMap(plan -> plan.policies.stream()));
        List<AppliedPolicy> kept = policies.stream()
                .filter(applied -> !replaced.contains(applied.name()))
                .toList();
        return new Plan(engine, placement, kept, extent, previous);
    }

    static Set<String> replacedBy(Stream<AppliedPolicy> policies) {
        return Policy.replacedBy(policies.filter(AppliedPolicy::mayGrant)
                .map(applied -> applied.policy().options()));
    }

    Plan narrowedTo(Extent narrower) {
        return new Plan(engine, placement, policies, narrower, earlier);
    }
}
