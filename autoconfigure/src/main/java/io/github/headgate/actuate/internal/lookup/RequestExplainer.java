package io.github.headgate.actuate.internal.lookup;

import io.github.headgate.actuate.internal.view.KeyView;
import io.github.headgate.actuate.internal.view.LimiterView;
import io.github.headgate.actuate.internal.view.OverrideView;
import io.github.headgate.actuate.internal.view.QuotaView;
import io.github.headgate.core.admission.Level;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.core.internal.override.OperatorOverride;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.pipeline.AppliedPolicy;
import io.github.headgate.core.internal.pipeline.ConditionMatch;
import io.github.headgate.core.internal.pipeline.Forecast;
import io.github.headgate.core.internal.pipeline.PolicySelector;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.internal.policy.StagedPolicy;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.internal.generation.GenerationHolder;
import io.github.headgate.internal.generation.RunningConfiguration;
import io.github.headgate.internal.identity.HttpRequestView;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Answers which policies and overrides a described client or request would meet. It spends nothing, and it blocks. */
public record RequestExplainer(RequestLocator locator, Clock clock) {

    /** Findings that are equal in these are the same on several routes, and are looked up once. */
    private record Standing(String policy, String status, double factor, String service, List<Long> keys) {}

    /** A request of which the method and the path could be any. */
    private record OnAnyPath(HttpRequestView request) implements RequestView {

        @Override
        public String address() {
            return request.address();
        }

        @Override
        public Placement placement() {
            return request.placement();
        }

        @Override
        public ConditionMatch meetsConditionsOf(ActivePolicy policy) {
            return request.meetsConditionsOnAnyPath(policy.name());
        }
    }

    public Explanation explain(DescribedRequest described) {
        RequestLocator.Result located = locator.locate(described);
        RunningConfiguration generation = located.generation();
        Map<Standing, Explanation.Finding> findings = new LinkedHashMap<>();
        Assumptions assumptions = new Assumptions(described, locator.generations(), located);
        Map<List<Standing>, Forecast> forecasts = new HashMap<>();
        Map<Forecast, List<String>> refusals = new LinkedHashMap<>();
        for (RequestLocator.Located place : located.places()) {
            HttpRequestView request = place.request();
            RequestView view = described.isClientOnly() ? new OnAnyPath(request) : request;
            PolicySelector selector = generation.pipeline().selector();
            Map<ActivePolicy, Level> attached = new LinkedHashMap<>();
            selector.forEachAttachment(request.placement(), request.consumerSettings(), attached::putIfAbsent);
            List<AppliedPolicy> selected = selector.select(List.copyOf(attached.keySet()), view);
            List<Standing> standings = new ArrayList<>();
            attached.forEach((policy, level) -> {
                boolean applies =
                        selected.stream().anyMatch(applied -> applied.policy().equals(policy));
                Standing standing = standingOf(policy, request, statusOf(policy, applies, view, request));
                standings.add(standing);
                Explanation.Finding finding = findings.computeIfAbsent(
                        standing, absent -> find(generation, policy, level, applies, standing, request));
                Stream.ofNullable(place.route())
                        .forEach(route -> finding.routes().add(route.getId()));
                assumptions.noteUseOf(policy, applies, place);
            });
            Forecast forecast = forecasts.computeIfAbsent(
                    standings, absent -> Forecast.of(generation.pipeline(), request, selected));
            if (forecast.state() != Ticket.State.ADMITTED) {
                refusals.computeIfAbsent(forecast, absent -> new ArrayList<>())
                        .add(request.placement().route());
            }
        }
        HttpRequestView first = located.places().get(0).request();
        return new Explanation(
                first.placement().route(),
                first.placement().service(),
                first.placement().listeners(),
                generation.pipeline().calls().endpointOf(first).label(),
                first.address(),
                first.valueOf(Selector.CREDENTIAL),
                Outcomes.of(refusals, located, described.isClientOnly()),
                assumptions.all(),
                overridesOf(first, findings.values()),
                List.copyOf(findings.values()));
    }

    private static String statusOf(ActivePolicy policy, boolean applies, RequestView view, HttpRequestView request) {
        ConditionMatch match = view.meetsConditionsOf(policy);
        if (!applies) {
            return match == ConditionMatch.NO_READING ? "its conditions do not hold" : "replaced by another policy";
        }
        if (policy.requiresConsumer() && request.valueOf(Selector.CREDENTIAL) == null) {
            return "applies, and refuses a request with no consumer";
        }
        return view instanceof OnAnyPath && match == ConditionMatch.SOME_READINGS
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
                policy.keySelectors().stream()
                        .map(selectors -> KeyHasher.fingerprint(selectors, request))
                        .toList());
    }

    private static Explanation.Finding find(
            RunningConfiguration generation,
            ActivePolicy policy,
            Level level,
            boolean applies,
            Standing standing,
            HttpRequestView request) {
        PolicyHandle handle = generation.core().policy(policy.name()).orElseThrow();
        StagedPolicy staged = policy.staged();
        List<Explanation.Places> places = !applies || staged == null
                ? List.of()
                : staged.inFlight.stream()
                        .map(limit -> new Explanation.Places(
                                KeyHasher.name(
                                        limit.options().selectors(),
                                        request,
                                        generation.properties().policySet().reveal()),
                                limit.placesFor(request),
                                Forecast.placesTaken(generation.pipeline(), request, policy, limit)))
                        .toList();
        return new Explanation.Finding(
                policy.name(),
                level.name().toLowerCase(Locale.ROOT),
                applies,
                standing.status,
                policy.isDryRun(),
                standing.factor,
                new ArrayList<>(),
                applies ? KeyView.all(Facades.unwrap(handle.budgets()).of(request, standing.factor)) : List.of(),
                applies ? QuotaView.standingOf(request, policy) : List.of(),
                places,
                applies && !standing.service.isEmpty() ? LimiterView.of(handle, standing.service) : null);
    }

    private List<OverrideView> overridesOf(HttpRequestView request, Collection<Explanation.Finding> findings) {
        GenerationHolder generations = locator.generations();
        ClientOverrides clients = generations.overrides().clients;
        Stream<OperatorOverride> own = clients == null
                ? Stream.empty()
                : clients.of(request.ipAddress(), request.valueOf(Selector.CREDENTIAL)).stream();
        Stream<OperatorOverride> ofPolicies = findings.stream()
                .filter(Explanation.Finding::applies)
                .map(Explanation.Finding::policy)
                .distinct()
                .flatMap(generations.overrides()::ofPolicy);
        return Stream.concat(own, ofPolicies)
                .map(override -> OverrideView.of(override, generations, clock))
                .toList();
    }
}
