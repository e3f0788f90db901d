package io.github.headgate.gateway;

import io.github.headgate.client.Clients;
import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.config.RouteMetadata;
import io.github.headgate.core.admission.Attached;
import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.policy.Attachments;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;

/** One generation, with all that the gateway derives from the same properties. A request reads it once. */
public final class GatewayGeneration {

    /** What a route says about itself, worked out on first use. */
    private record Binding(Route route, String service, List<String> policies) {}

    private final HeadgateProperties properties;
    private final Generation core;
    private final Clients clients;
    private final Services services;
    private final Listeners listeners;
    private final QuotaHeaders headers;
    private final boolean guardsEdge;
    private final boolean hasConsumerPolicies;
    private final Map<String, Binding> bindings = new ConcurrentHashMap<>();

    GatewayGeneration(HeadgateProperties properties, Generation core, Clients clients) {
        this.properties = properties;
        this.core = core;
        this.clients = clients;
        this.services = new Services(properties.serviceUris());
        this.listeners = new Listeners(properties.listeners());
        this.headers = new QuotaHeaders(properties.response().headers(), core);
        Attachments attachments = properties.policySet().attachments();
        this.guardsEdge = !attachments.global().isEmpty() || namesAny(attachments.listeners());
        this.hasConsumerPolicies = namesAny(attachments.consumers());
    }

    private static boolean namesAny(Map<String, List<String>> attachments) {
        return attachments.values().stream().anyMatch(policies -> !policies.isEmpty());
    }

    public HeadgateProperties properties() {
        return properties;
    }

    public Generation core() {
        return core;
    }

    public Clients clients() {
        return clients;
    }

    public Listeners listeners() {
        return listeners;
    }

    /** An unrouted request meets only listener and global policies, whoever sends it. */
    public Placement place(@Nullable Route route, @Nullable String consumer, List<String> listenerNames) {
        if (route == null) {
            return new Placement(null, "", List.of(), "", listenerNames);
        }
        Binding binding = bindings.get(route.getId());
        if (binding == null || !isSame(binding.route(), route)) {
            binding = new Binding(route, services.of(route), RouteMetadata.policies(route.getMetadata()));
            bindings.put(route.getId(), binding);
        }
        return new Placement(consumer, route.getId(), binding.policies(), binding.service(), listenerNames);
    }

    @SuppressWarnings("ReferenceEquality") // A refresh builds new routes, and comparing their contents is slow.
    private static boolean isSame(Route one, Route other) {
        return one == other;
    }

    void retain(List<Route> routes) {
        bindings.clear();
        core.retainServices(
                Stream.concat(Stream.of(""), routes.stream().map(services::of)).collect(Collectors.toSet())::contains);
        routes.forEach(this::prepare);
    }

    /** Makes a route's factors and limiters ahead of its first request, so that they show from the start. */
    private void prepare(Route route) {
        Placement placement = place(route, null, listeners.names());
        for (Attached attached : placement.service().isEmpty() ? List.<Attached>of() : core.attachedTo(placement)) {
            PolicyHandle policy = core.policy(attached.policy().name()).orElseThrow();
            policy.factorFor(placement.service());
            policy.limiter(placement.service());
        }
    }

    QuotaHeaders headers() {
        return headers;
    }

    /** Whether an unrouted request can meet any policy. */
    boolean guardsEdge() {
        return guardsEdge;
    }

    boolean hasConsumerPolicies() {
        return hasConsumerPolicies;
    }
}
