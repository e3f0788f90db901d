package io.github.headgate.internal.endpoint.lookup;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.AppliedPolicy;
import io.github.headgate.core.internal.admission.ConditionMatch;
import io.github.headgate.core.internal.admission.Level;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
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
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers which policies and overrides a described client or request would meet. It spends nothing, and it blocks. */
public record RequestExplainer(Generations generations, RequestLocator locator, Clock clock) {

    /** Findings that are equal in these are the same on several routes, and are looked up once. */
    private record Standing(String policy, String status, double factor, String service, List<Long> keys) {}

    public DescribedRequest describe(Fields fields) {
        return DescribedRequest.of(fields)
                .behind(generations.current().settings().client());
    }

    public Explanation explain(DescribedRequest described) {
        RequestLocator.Result located = locator.locate(described);
        RateLimitEngine engine = located.generation().engine();
        Map<Standing, Explanation.Finding> findings = new LinkedHashMap<>();
        Assumptions assumptions = new Assumptions(described, generations, located);
        Map<List<Standing>, Optional<Outcomes.Cause>> forecasts = new HashMap<>();
        Outcomes outcomes = new Outcomes(located.generation().responses(), described.isClientOnly());
        Rejection screening = screen(located, described, findings);
        for (RequestLocator.Located place : located.places()) {
            HttpRequestView request = place.request();
            ImaginedRequest view = new ImaginedRequest(place, pathsOf(described));
            List<AppliedPolicy> selected = engine.select(view);
            List<Standing> standings = new ArrayList<>();
            engine.attachedTo(view).forEach((policy, level) -> {
                boolean applies =
                        selected.stream().anyMatch(applied -> applied.policy().equals(policy));
                Standing standing = standingOf(policy, request, statusOf(policy, applies, view));
                standings.add(standing);
                Explanation.Finding finding =
                        findings.computeIfAbsent(standing, absent -> find(policy, level, applies, standing, request));
                Stream.ofNullable(place.route())
                        .forEach(route -> finding.routes().add(route.id()));
                assumptions.noteUseOf(policy, applies, place);
            });
            outcomes.add(
                    request.placement().route(),
                    screening != null
                            ? Optional.of(new Outcomes.Cause(screening, false, true))
                            : forecasts.computeIfAbsent(standings, absent -> forecast(engine, view)));
        }
        HttpRequestView first = located.places().get(0).request();
        return new Explanation(
                first.placement().route(),
                first.placement().service(),
                first.placement().listeners(),
                engine.state().calls().lookUp(first).label(),
                first.address(),
                first.valueOf(Selector.CREDENTIAL),
                outcomes.overall(
                        isStranger(first, located)
                                ? "No consumer of this name is known, so an API key of it counts as none. As a login: "
                                : ""),
                outcomes.byRoute(),
                assumptions.all(),
                overridesOf(first, findings.values()),
                List.copyOf(findings.values()));
    }

    /** Null unless the address is refused before its login is checked. The keys that do that join the findings. */
    private static @Nullable Rejection screen(
            RequestLocator.Result located, DescribedRequest described, Map<Standing, Explanation.Finding> findings) {
        RequestLocator.Located place = located.beforeLogin();
        if (place == null) {
            return null;
        }
        RateLimitEngine engine = located.generation().engine();
        Ticket ticket = decided(engine.forecastScreen(new ImaginedRequest(place, pathsOf(described))));
        if (ticket.reason() != Reason.OVER_RATE) {
            return null;
        }
        Rejection rejection = ticket.findings().rejection();
        engine.attachedTo(place.request()).forEach((policy, level) -> {
            if (rejection.policies().contains(policy.name())) {
                Standing standing = standingOf(policy, place.request(), "applies to the address, before the login");
                findings.put(standing, find(policy, level, true, standing, place.request()));
            }
        });
        return rejection;
    }

    private static boolean isStranger(HttpRequestView request, RequestLocator.Result located) {
        return located.generation().consumers().directory() != null
                && request.valueOf(Selector.CREDENTIAL) != null
                && request.consumer().name() == null
                && !request.isLookupFailed();
    }

    private static ImaginedRequest.Paths pathsOf(DescribedRequest described) {
        return described.isClientOnly() ? ImaginedRequest.Paths.ANY : ImaginedRequest.Paths.AS_GIVEN;
    }

    private static Optional<Outcomes.Cause> forecast(RateLimitEngine engine, ImaginedRequest view) {
        Ticket somewhere = decided(engine.forecast(view));
        if (!somewhere.isRefused()) {
            return Optional.empty();
        } else if (view.paths() == ImaginedRequest.Paths.AS_GIVEN) {
            return Optional.of(new Outcomes.Cause(somewhere.findings().rejection(), false, false));
        }
        Ticket everywhere = decided(engine.forecast(new ImaginedRequest(view.place(), ImaginedRequest.Paths.EVERY)));
        Rejection rejection =
                (everywhere.isRefused() ? everywhere : somewhere).findings().rejection();
        boolean replacedOnSome = somewhere.findings().policies().stream()
                .filter(applied -> !applied.dryRun())
                .flatMap(applied -> applied.policy().options().replaces().stream())
                .collect(Collectors.toSet())
                .containsAll(rejection.policies());
        return Optional.of(new Outcomes.Cause(rejection, !everywhere.isRefused() || replacedOnSome, false));
    }

    private static Ticket decided(Ticket ticket) {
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
        return view.paths() == ImaginedRequest.Paths.ANY && match == ConditionMatch.SOME_READINGS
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
            ActivePolicy policy, Level level, boolean applies, Standing standing, HttpRequestView request) {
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
                applies
                        ? policy.inFlight().stream()
                                .map(limit -> policy.placesOf(limit).of(request))
                                .toList()
                        : List.of(),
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
