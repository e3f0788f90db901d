package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.AppliedPolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Level;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.internal.endpoint.view.KeyView;
import io.github.headgate.internal.endpoint.view.LimiterView;
import io.github.headgate.internal.endpoint.view.OverrideView;
import io.github.headgate.internal.endpoint.view.QuotaView;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.identity.HttpRequestView;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Answers which policies and overrides a described client or request would meet. It spends nothing, and it blocks. */
public record RequestExplainer(Generations generations, RequestLocator locator, Clock clock) {

    /** Findings that are equal in these are the same on several routes, and are looked up once. */
    private record Standing(String policy, String status, double factor, String service, List<Long> keys) {}

    public Explanation explain(DescribedRequest described) {
        RequestLocator.Result located = locator.locate(described);
        RateLimitEngine engine = located.generation().engine();
        Map<Standing, Explanation.Finding> findings = new LinkedHashMap<>();
        Assumptions assumptions = new Assumptions(described, generations, located);
        Map<List<Standing>, Ticket> forecasts = new HashMap<>();
        Map<Rejection, List<String>> refusals = new LinkedHashMap<>();
        for (RequestLocator.Located place : located.places()) {
            HttpRequestView request = place.request();
            ImaginedRequest view = new ImaginedRequest(request, described.isClientOnly());
            List<AppliedPolicy> selected = engine.select(view);
            List<Standing> standings = new ArrayList<>();
            engine.attachedTo(view).forEach((policy, level) -> {
                boolean applies =
                        selected.stream().anyMatch(applied -> applied.policy().equals(policy));
                Standing standing = standingOf(policy, request, statusOf(policy, applies, view));
                standings.add(standing);
                Explanation.Finding finding = findings.computeIfAbsent(
                        standing, absent -> find(engine, policy, level, applies, standing, request));
                Stream.ofNullable(place.route())
                        .forEach(route -> finding.routes().add(route.id()));
                assumptions.noteUseOf(policy, applies, place);
            });
            Ticket forecast = forecasts.computeIfAbsent(standings, absent -> forecast(engine, view));
            if (forecast.isRefused()) {
                refusals.computeIfAbsent(forecast.findings().rejection(), absent -> new ArrayList<>())
                        .add(request.placement().route());
            }
        }
        HttpRequestView first = located.places().get(0).request();
        return new Explanation(
                first.placement().route(),
                first.placement().service(),
                first.placement().listeners(),
                engine.state().calls().endpointOf(first).label(),
                first.address(),
                first.valueOf(Selector.CREDENTIAL),
                Outcomes.of(refusals, located, described.isClientOnly()),
                assumptions.all(),
                overridesOf(first, findings.values()),
                List.copyOf(findings.values()));
    }

    private static Ticket forecast(RateLimitEngine engine, RequestView request) {
        Ticket ticket = engine.forecast(request);
        CompletableFuture<?> pending = ticket.pending();
        if (pending != null) {
            pending.join();
        }
        return ticket;
    }

    private static String statusOf(ActivePolicy policy, boolean applies, ImaginedRequest view) {
        ConditionMatch match = view.meetsConditionsOf(policy);
        if (!applies) {
            return match == ConditionMatch.NO_READING ? "its conditions do not hold" : "replaced by another policy";
        }
        if (policy.options().requireConsumer()
                && (view.valueOf(Selector.CREDENTIAL) == null || view.isUnknownConsumer())) {
            return "applies, and refuses a request with no consumer";
        }
        return view.onAnyPath() && match == ConditionMatch.SOME_READINGS
                ? "applies to some paths or methods"
                : "applies";
    }

    private static Standing standingOf(ActivePolicy policy, HttpRequestView request, String status) {
        String service = request.placement().service();
        return new Standing(
                policy.name(),
                status,
                policy.factorFor(service),
                policy.options().concurrency() == null ? "" : service,
                policy.options()
                        .keyedLimits()
                        .map(limit -> KeyHasher.fingerprint(limit.selectors(), request))
                        .toList());
    }

    private static Explanation.Finding find(
            RateLimitEngine engine,
            ActivePolicy policy,
            Level level,
            boolean applies,
            Standing standing,
            HttpRequestView request) {
        List<Explanation.Places> places = !applies
                ? List.of()
                : policy.inFlight().stream()
                        .map(limit -> new Explanation.Places(
                                KeyHasher.name(
                                        limit.options().selectors(),
                                        request,
                                        engine.policySet().reveal()),
                                limit.placesFor(request),
                                policy.placesTaken(limit, request)))
                        .toList();
        return new Explanation.Finding(
                policy.name(),
                level.name().toLowerCase(Locale.ROOT),
                applies,
                standing.status,
                policy.isDryRun(),
                standing.factor,
                new ArrayList<>(),
                applies ? KeyView.all(policy.keys().of(request, standing.factor)) : List.of(),
                applies ? QuotaView.standingOf(request, policy) : List.of(),
                places,
                applies && !standing.service.isEmpty() ? LimiterView.of(policy, standing.service) : null);
    }

    private List<OverrideView> overridesOf(HttpRequestView request, Collection<Explanation.Finding> findings) {

        ClientOverrides clients = generations.state().overrides().clients;
        Stream<OperatorOverride> own =
                clients == null ? Stream.empty() : clients.of(request.ipAddress(), request).stream();
        Stream<OperatorOverride> ofPolicies = findings.stream()
                .filter(Explanation.Finding::applies)
                .map(Explanation.Finding::policy)
                .distinct()
                .flatMap(generations.state().overrides()::ofPolicy);
        return Stream.concat(own, ofPolicies)
                .map(override -> OverrideView.of(override, generations, clock))
                .toList();
    }
}
