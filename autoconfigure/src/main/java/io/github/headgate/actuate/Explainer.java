package io.github.headgate.actuate;

import io.github.headgate.client.ClientRequest;
import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.admission.Selection;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.gateway.GatewayGeneration;
import io.github.headgate.gateway.Generations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;

/** Answers which policies a described request would meet, and what each has left. It spends nothing, and it blocks. */
record Explainer(Generations generations, Supplier<RouteLocator> routes) {

    private static final Duration ROUTES_PATIENCE = Duration.ofSeconds(5);

    record Explanation(String route, String service, List<String> listeners, List<Finding> policies) {}

    /** {@code status} is "applies", or why the policy does not. */
    record Finding(
            String policy,
            String level,
            boolean applies,
            String status,
            boolean dryRun,
            double factor,
            List<KeyView> keys) {}

    Explanation explain(Question question, int port, String host) {
        GatewayGeneration generation = generations.current();
        Placement placement = place(generation, question, generation.listeners().at(port, host));
        ClientRequest request = generation.clients().request(question, question.identity(), placement);
        request.address(); // Refuses a malformed one, whether or not a rule asks for it.
        List<Attached> attached = generation.core().attachedTo(placement);
        Selection selection = generation.core().select(attached, request);
        List<Finding> findings = new ArrayList<>();
        for (Attached each : attached) {
            String name = each.policy().name();
            PolicyHandle handle = generation.core().policy(name).orElseThrow();
            boolean applies = selection.includes(name);
            String skipped = request.meetsConditionsOf(each.policy())
                    ? "replaced by another policy"
                    : "its conditions do not hold";
            double factor = handle.factorFor(placement.service());
            findings.add(new Finding(
                    name,
                    each.level().name().toLowerCase(Locale.ROOT),
                    applies,
                    applies ? "applies" : skipped,
                    handle.runsDry(),
                    factor,
                    applies ? KeyView.all(handle.budgets().of(request, factor)) : List.of()));
        }
        return new Explanation(placement.route(), placement.service(), placement.listeners(), findings);
    }

    Caller caller(Question question) {
        GatewayGeneration generation = generations.current();
        return generation.clients().request(question, question.identity(), place(generation, question, List.of()));
    }

    private Placement place(GatewayGeneration generation, Question question, List<String> listeners) {
        Route route = null;
        if (question.route() != null) {
            route = routes.get()
                    .getRoutes()
                    .filter(each -> each.getId().equals(question.route()))
                    .blockFirst(ROUTES_PATIENCE);
            if (route == null) {
                throw Invalid.request("No route has this id");
            }
        }
        return generation.place(route, question.consumer(), listeners);
    }
}
