package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.usage.UsageQuery;
import io.github.headgate.internal.usage.UsageReport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Finds how a caller stands in every quota that its requests may meet, on whichever route or path. */
public final class CallerStanding {

    /** A count by one of these depends on the request that is made, and not only on who makes it. */
    private static final Set<Selector.Kind> OF_THE_REQUEST = Set.of(
            Selector.Kind.ROUTE,
            Selector.Kind.SERVICE,
            Selector.Kind.METHOD,
            Selector.Kind.PATH_VARIABLE,
            Selector.Kind.MODEL);

    /** Reading history blocks, and any caller may ask for it. Past this, it gets 503. */
    private static final Scheduler HISTORY = Schedulers.newBoundedElastic(4, 250, "headgate-history", 60, true);

    private CallerStanding() {}

    /**
     * The answer of {@code usage.path}, for a request whose consumer has been identified. It spends nothing. It fails with
     * an {@link IllegalArgumentException} for a bad parameter, and with another if a count cannot be known.
     */
    public static Mono<Map<String, Object>> of(HttpRequestView request, Generations generations) {
        return Mono.fromFuture(() -> checksOf(request, generations.current()), true)
                .flatMap(checks -> request.query("at") == null && request.query("by") == null
                        ? Mono.just(checks.stream().map(CallerStanding::present).toList())
                        : Mono.fromSupplier(() -> history(checks, request, generations))
                                .subscribeOn(HISTORY))
                .map(quotas -> {
                    Map<String, Object> answer = new LinkedHashMap<>();
                    answer.put("consumer", request.valueOf(Selector.CREDENTIAL));
                    answer.put("quotas", quotas);
                    return answer;
                });
    }

    private static CompletableFuture<List<QuotaCheck>> checksOf(HttpRequestView request, Generation configuration) {
        List<ActivePolicy> policies = policiesOf(request, configuration);
        Collection<List<QuotaCheck.Member>> names = QuotaCheck.Member.byName(policies.stream()
                .flatMap(policy -> policy.quotaMembers(false))
                .filter(member -> isTheCallersOwn(member.quota())));
        Set<Selector> resolvers =
                policies.stream().flatMap(policy -> policy.resolvers().stream()).collect(Collectors.toSet());
        return request.resolve(resolvers).thenCompose(resolved -> {
            List<QuotaCheck> checks = names.stream()
                    .map(members -> new QuotaCheck(members, 1, request))
                    .toList();
            return CompletableFuture.allOf(checks.stream()
                            .map(check -> check.quota()
                                    .standingOf(check.terms(), request)
                                    .thenAccept(usage -> check.onAnswer(usage, 0)))
                            .toArray(CompletableFuture<?>[]::new))
                    .thenApply(read -> checks);
        });
    }

    /** Those with quotas that the caller may meet. Only a policy that applies everywhere can replace another for good. */
    public static List<ActivePolicy> policiesOf(HttpRequestView request, Generation configuration) {
        Set<ActivePolicy> everywhere =
                configuration.engine().attachedTo(request).keySet();
        Set<String> replaced = Policy.replacedBy(everywhere.stream()
                .map(ActivePolicy::options)
                .filter(policy ->
                        request.meetsConditionsOnAnyPath(policy.name(), List.of()) == ConditionMatch.EVERY_READING));
        return Stream.concat(everywhere.stream(), configuration.plansOfRoutes().stream())
                .filter(policy ->
                        !policy.quotas().isEmpty() && !policy.options().dryRun() && !replaced.contains(policy.name()))
                .distinct()
                .filter(policy ->
                        request.meetsConditionsOnAnyPath(policy.name(), List.of()) != ConditionMatch.NO_READING)
                .toList();
    }

    private static boolean isTheCallersOwn(ActiveQuota quota) {
        List<Selector> selectors = quota.options().selectors();
        return !selectors.isEmpty()
                && selectors.stream().noneMatch(selector -> OF_THE_REQUEST.contains(selector.kind()));
    }

    private static Map<String, Object> present(QuotaCheck check) {
        if (!check.quota().store().knows(check.terms())) {
            throw new IllegalStateException("Redis is away, and this instance does not know the count");
        }
        return describe(check, check.limit(), check.used(), check.period());
    }

    /** An entry for each period that holds the day. */
    private static List<Map<String, Object>> history(
            List<QuotaCheck> checks, HttpRequestView request, Generations generations) {
        PlanServices services = generations.planServices();
        UsageQuery query = UsageQuery.of(
                name -> name.equals("at") || name.equals("by") ? request.query(name) : null,
                checks.stream().map(check -> check.quota().options()).toList(),
                services.clock.instant());
        UsageReport report = services.stores().reportAsSaved();
        List<Map<String, Object>> entries = new ArrayList<>();
        for (QuotaCheck check : checks) {
            QuotaTerms terms = check.terms();
            Map<Period, List<UsageReport.Row>> periods = report
                    .pageAt(UsageReport.Cursor.first(
                            query.narrowedTo(terms.quota().shown(), terms.key().shown())))
                    .usage()
                    .stream()
                    .filter(row -> row.count().quota().equals(terms.quota())
                            && row.count().key().id().equals(terms.key().id()))
                    .collect(Collectors.groupingBy(
                            row -> row.count().period(), LinkedHashMap::new, Collectors.toList()));
            if (periods.isEmpty()) {
                periods.put(
                        terms.calendar().periodAt(query.start(terms.calendar().zone())), List.of());
            }
            periods.forEach((period, rows) ->
                    entries.add(past(check, period, rows, !query.by().isEmpty())));
        }
        return entries;
    }

    private static Map<String, Object> past(
            QuotaCheck check, Period period, List<UsageReport.Row> rows, boolean split) {
        UsageRow count = rows.isEmpty()
                ? UsageRow.of(check.terms(), period, 0, Credit.NONE)
                : rows.get(0).count();
        long limit =
                period.equals(check.period()) ? check.limit() : count.credit().plus(count.limit());
        Map<String, Object> fields = describe(check, limit, count.used(), period);
        if (split) {
            fields.put(
                    "by",
                    rows.stream()
                            .filter(row -> row.used() > 0)
                            .map(row -> {
                                Map<String, Object> part = new LinkedHashMap<>(row.by());
                                part.put("used", count.quota().unit().shown(row.used()));
                                return part;
                            })
                            .toList());
        }
        return fields;
    }

    private static Map<String, Object> describe(QuotaCheck check, long limit, long used, Period period) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", check.quota().options().name());
        Unit unit = check.quota().options().unit();
        fields.put("limit", unit.shown(limit));
        fields.put("used", unit.shown(used));
        fields.put("remaining", unit.shown(Math.max(0, limit - used)));
        fields.put("resetsAt", period.shownEnd());
        return fields;
    }
}
