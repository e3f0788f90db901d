package io.github.headgate.gateway;

import io.github.headgate.client.Resolvers;
import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.internal.facade.Facade;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.internal.generation.GenerationHolder;
import io.github.headgate.internal.generation.RunningConfiguration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;

/** The bean that holds the running generation, and replaces it in one step. */
public final class Generations extends Facade<GenerationHolder> {

    /** One view for each generation, so that callers can tell by identity whether there was a reload. */
    private volatile @Nullable GatewayGeneration latest;

    /** @param basePath {@code spring.webflux.base-path}, or empty */
    public Generations(
            HeadgateProperties properties,
            Ticker ticker,
            Resolvers resolvers,
            String basePath,
            @Nullable RemoteStore store) {
        super(new GenerationHolder(properties, ticker, resolvers, basePath, store));
    }

    public GatewayGeneration current() {
        RunningConfiguration running = holder().current();
        GatewayGeneration view = latest;
        if (view == null || !view.core().equals(running.core())) {
            view = new GatewayGeneration(running);
            latest = view;
        }
        return view;
    }

    /** The running generation, then those of migrated routes. */
    public Stream<Generation> all() {
        return holder().all();
    }

    public List<PolicyHandle> policies() {
        return holder().policies();
    }

    public Optional<PolicyHandle> policy(String name) {
        return holder().policy(name);
    }

    /** Null unless Redis is in use. */
    public RemoteStore.@Nullable Status storeStatus() {
        return holder().storeStatus();
    }

    /** Why the latest refresh was refused; null once one is accepted. */
    public @Nullable String reloadError() {
        return holder().reloadError();
    }

    /** Runs a task now, and after each change of the policies or the routes, never on an event loop. */
    public void watch(Runnable watcher) {
        holder().watch(watcher);
    }

    /** Runs the watchers. */
    public void announce() {
        holder().announce();
    }

    public void reload(HeadgateProperties properties) {
        holder().reload(properties);
    }

    public void reloadFailed(String reason) {
        holder().reloadFailed(reason);
    }

    /** Lets go of all that belongs to routes and services that are gone. */
    public void retain(List<Route> routes) {
        holder().retain(routes);
    }

    private GenerationHolder holder() {
        return Facades.unwrap(this);
    }
}
