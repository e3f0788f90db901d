package io.github.headgate.core.internal.policy;

import java.util.List;
import java.util.Map;

/** The names of the policies attached at each level, by listener name, service name, route id and consumer name. */
public record Attachments(
        List<String> global,
        Map<String, List<String>> listeners,
        Map<String, List<String>> services,
        Map<String, List<String>> routes,
        Map<String, List<String>> consumers) {

    public Attachments {
        global = List.copyOf(global);
        listeners = Map.copyOf(listeners);
        services = Map.copyOf(services);
        routes = Map.copyOf(routes);
        consumers = Map.copyOf(consumers);
    }

    public static Attachments global(String... policies) {
        return new Attachments(List.of(policies), Map.of(), Map.of(), Map.of(), Map.of());
    }
}
