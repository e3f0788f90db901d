package io.github.headgate.gateway;

import io.github.headgate.client.Clients;
import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.Placement;
import io.github.headgate.internal.generation.RunningConfiguration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;

/** One generation, with all that the gateway derives from the same properties. */
public final class GatewayGeneration {

    private final RunningConfiguration running;

    GatewayGeneration(RunningConfiguration running) {
        this.running = running;
    }

    public HeadgateProperties properties() {
        return running.properties();
    }

    public Generation core() {
        return running.core();
    }

    @SuppressWarnings("deprecation")
    public Clients clients() {
        return running.clients();
    }

    public Listeners listeners() {
        return new Listeners(running.listeners());
    }

    /** An unrouted request meets only listener and global policies, whoever sends it. */
    public Placement place(@Nullable Route route, @Nullable String consumer, List<String> listenerNames) {
        return running.place(route, consumer, listenerNames);
    }
}
