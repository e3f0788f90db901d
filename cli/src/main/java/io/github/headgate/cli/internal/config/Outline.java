package io.github.headgate.cli.internal.config;

import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.internal.generation.RunningConfiguration;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;

/** Lists a configuration's policies, and which of them each route meets. */
public final class Outline {

    private Outline() {}

    public static void print(GatewayConfig config, RunningConfiguration running, PrintWriter out) {
        for (Policy policy : config.settings().properties().policySet().policies()) {
            out.println("Policy " + policy.name() + ": "
                    + PolicyText.of(policy, config.settings().plans()));
        }

        for (DeclaredRoute declared : config.routes()) {
            out.println("Route " + declared.route().getId() + ": " + policiesOf(declared.route(), running));
        }
        out.println(
                (config.routes().isEmpty() ? "Every request: " : "Any other request: ") + policiesOf(null, running));
    }

    private static String policiesOf(@Nullable Route route, RunningConfiguration running) {
        List<Attached> attached = running.core()
                .attachedTo(running.place(route, null, running.listeners().names()));
        return attached.isEmpty()
                ? "no policy"
                : attached.stream().map(each -> each.policy().name()).collect(Collectors.joining(", "));
    }
}
