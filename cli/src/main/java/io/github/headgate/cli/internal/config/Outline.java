package io.github.headgate.cli.internal.config;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.routing.DeclaredRoute;
import io.github.headgate.internal.routing.RouteFacts;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists a configuration's policies, and which of them each route meets. */
public final class Outline {

    private Outline() {}

    public static void print(GatewayConfig config, Generation running, PrintWriter out) {
        for (Policy policy : config.settings().policySet().policies()) {
            out.println("Policy " + policy.name() + ": " + PolicyText.of(policy));
        }

        for (DeclaredRoute declared : config.routes()) {
            out.println("Route " + declared.route().id() + ": " + policiesOf(declared.route(), running));
        }
        out.println(
                (config.routes().isEmpty() ? "Every request: " : "Any other request: ") + policiesOf(null, running));
    }

    private static String policiesOf(@Nullable RouteFacts route, Generation running) {
        Set<ActivePolicy> all = running.engine()
                .attachedTo(running.place(route, running.listeners().names()))
                .keySet();
        Set<String> replaced = Policy.replacedBy(all.stream()
                .map(ActivePolicy::options)
                .filter(policy -> policy.when().isEmpty() && policy.unless().isEmpty()));
        List<String> attached = all.stream()
                .map(ActivePolicy::name)
                .filter(name -> !replaced.contains(name))
                .toList();
        return attached.isEmpty() ? "no policy" : String.join(", ", attached);
    }
}
