package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.internal.identity.HttpRequestView;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds how a caller stands in every quota that its requests may meet, on whichever route or path. */
public final class CallerStanding {

    /** A count by one of these depends on the request that is made, and not only on who makes it. */
    private static final Set<Selector.Kind> OF_THE_REQUEST =
            Set.of(Selector.Kind.ROUTE, Selector.Kind.SERVICE, Selector.Kind.METHOD, Selector.Kind.PATH_VARIABLE);

    private CallerStanding() {}

    /** The answer of {@code usage.path}, for a request whose consumer has been identified. It spends nothing. */
    public static CompletableFuture<Map<String, Object>> of(HttpRequestView request, Generation configuration) {
        List<ActivePolicy> policies = policiesOf(request, configuration);
        Collection<List<QuotaCheck.Member>> names = QuotaCheck.Member.byName(policies.stream()
                .flatMap(policy -> policy.quotas().stream()
                        .filter(CallerStanding::isTheCallersOwn)
                        .map(quota -> new QuotaCheck.Member(policy.name(), quota, false))));
        Set<Selector> resolvers =
                policies.stream().flatMap(policy -> policy.resolvers().stream()).collect(Collectors.toSet());
        return request.resolve(resolvers).thenCompose(resolved -> {
            List<QuotaCheck> checks = names.stream()
                    .map(members -> new QuotaCheck(members, request))
                    .toList();
            return CompletableFuture.allOf(checks.stream()
                            .map(check -> check.quota()
                                    .standingOf(check.terms(), request)
                                    .thenAccept(usage -> check.onAnswer(usage, 0)))
                            .toArray(CompletableFuture<?>[]::new))
                    .thenApply(read -> {
                        Map<String, Object> answer = new LinkedHashMap<>();
                        answer.put("consumer", request.valueOf(Selector.CREDENTIAL));
                        answer.put(
                                "quotas",
                                checks.stream().map(CallerStanding::describe).toList());
                        return answer;
                    });
        });
    }

    /** Only a policy that applies everywhere can replace another for good. */
    private static List<ActivePolicy> policiesOf(HttpRequestView request, Generation configuration) {
        Set<ActivePolicy> everywhere =
                configuration.engine().attachedTo(request).keySet();
        Set<String> replaced = everywhere.stream()
                .filter(policy -> !policy.options().dryRun()
                        && request.meetsConditionsOnAnyPath(policy.name()) == ConditionMatch.EVERY_READING)
                .flatMap(policy -> policy.options().replaces().stream())
                .collect(Collectors.toSet());
        return Stream.concat(everywhere.stream(), configuration.policiesOfRoutes())
                .filter(policy ->
                        !policy.quotas().isEmpty() && !policy.options().dryRun() && !replaced.contains(policy.name()))
                .distinct()
                .filter(policy -> request.meetsConditionsOnAnyPath(policy.name()) != ConditionMatch.NO_READING)
                .toList();
    }

    private static boolean isTheCallersOwn(ActiveQuota quota) {
        List<Selector> selectors = quota.options().selectors();
        return !selectors.isEmpty()
                && selectors.stream().noneMatch(selector -> OF_THE_REQUEST.contains(selector.kind()));
    }

    private static Map<String, Object> describe(QuotaCheck check) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", check.quota().options().name());
        fields.put("limit", check.limit());
        fields.put("used", check.used());
        fields.put("remaining", check.remaining());
        fields.put("resetsAt", Instant.ofEpochSecond(check.period().end()).toString());
        return fields;
    }
}
