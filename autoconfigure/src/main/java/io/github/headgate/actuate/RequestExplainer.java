package io.github.headgate.actuate;

import io.github.headgate.core.admission.Level;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.pipeline.ConditionMatch;
import io.github.headgate.core.internal.pipeline.PolicySelector;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.gateway.Generations;
import io.github.headgate.internal.generation.RunningConfiguration;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.identity.InMemoryRequestView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;

/** Answers which policies a described request would meet, and what each has left. It spends nothing, and it blocks. */
record RequestExplainer(Generations generations, Supplier<RouteLocator> routes) {

    private static final Duration ROUTES_TIMEOUT = Duration.ofSeconds(5);

    record Explanation(String route, String service, List<String> listeners, String endpoint, List<Finding> policies) {}

    /** {@code status} is "applies", or why the policy does not. */
    record Finding(
            String policy,
            String level,
            boolean applies,
            String status,
            boolean dryRun,
            double factor,
            List<KeyView> keys,
            List<QuotaView.KeyUsage> quotas) {}

    Explanation explain(DescribedRequest question, int port, String host) {
        RunningConfiguration generation = Facades.unwrap(generations).current();
        Placement placement = place(generation, question, generation.listeners().at(port, host));
        HttpRequestView request = view(generation, question, placement);
        request.address(); // Refuses a malformed one, whether or not a rule asks for it.
        PolicySelector selector = generation.pipeline().selector();
        Map<ActivePolicy, Level> attached = new LinkedHashMap<>();
        selector.forEachAttachment(request.placement(), request.consumerSettings(), attached::putIfAbsent);
        Set<String> selected = selector.select(List.copyOf(attached.keySet()), request).stream()
                .map(applied -> applied.policy().name())
                .collect(Collectors.toSet());
        List<Finding> findings = new ArrayList<>();
        for (Map.Entry<ActivePolicy, Level> each : attached.entrySet()) {
            String name = each.getKey().name();
            PolicyHandle handle = generation.core().policy(name).orElseThrow();
            boolean applies = selected.contains(name);
            String skipped = request.meetsConditionsOf(name) != ConditionMatch.NO_READING
                    ? "replaced by another policy"
                    : "its conditions do not hold";
            double factor = handle.factorFor(placement.service());
            findings.add(new Finding(
                    name,
                    each.getValue().name().toLowerCase(Locale.ROOT),
                    applies,
                    applies ? statusOf(each.getKey(), request) : skipped,
                    handle.runsDry(),
                    factor,
                    applies ? KeyView.all(handle.budgets().of(request, factor), request) : List.of(),
                    applies ? QuotaView.standingOf(request, each.getKey()) : List.of()));
        }
        return new Explanation(
                placement.route(),
                placement.service(),
                placement.listeners(),
                generation.pipeline().calls().endpointOf(request).label(),
                findings);
    }

    private static String statusOf(ActivePolicy applying, HttpRequestView request) {
        return applying.requiresConsumer() && request.valueOf(Selector.CREDENTIAL) == null
                ? "applies, and refuses a request with no consumer"
                : "applies";
    }

    Caller caller(DescribedRequest question) {
        RunningConfiguration generation = Facades.unwrap(generations).current();
        return view(generation, question, place(generation, question, List.of()));
    }

    private static HttpRequestView view(
            RunningConfiguration generation, DescribedRequest question, Placement placement) {
        HttpRequestView view =
                new InMemoryRequestView(generation.lookup().rules, question, question.identity(), placement);
        if (question.consumer() != null) {
            view.identifyAs(question.identity(), generation.lookup().consumers().describe(question.consumer()));
        }
        return view;
    }

    private Placement place(RunningConfiguration generation, DescribedRequest question, List<String> listeners) {
        Route route = null;
        if (question.route() != null) {
            route = routes.get()
                    .getRoutes()
                    .filter(each -> each.getId().equals(question.route()))
                    .blockFirst(ROUTES_TIMEOUT);
            if (route == null) {
                throw BadRequests.request("No route has this id");
            }
        }
        return generation.place(route, question.consumer(), listeners);
    }
}
