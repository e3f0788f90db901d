package io.github.headgate.gateway;

import io.github.headgate.client.Clients;
import io.github.headgate.client.Resolvers;
import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Generation;
import io.github.headgate.core.policy.Ticker;
import org.jspecify.annotations.Nullable;

/** Holds the running generation, and replaces it in one step. */
public final class Generations {

    private final Ticker ticker;
    private final Resolvers resolvers;
    private final String basePath;
    private volatile GatewayGeneration current;
    private volatile @Nullable String reloadError;

    /** @param basePath {@code spring.webflux.base-path}, or empty */
    public Generations(HeadgateProperties properties, Ticker ticker, Resolvers resolvers, String basePath) {
        this.ticker = ticker;
        this.resolvers = resolvers;
        this.basePath = basePath;
        this.current = compile(properties, null);
    }

    public GatewayGeneration current() {
        return current;
    }

    /** Why the latest refresh was refused; null once one is accepted. */
    public @Nullable String reloadError() {
        return reloadError;
    }

    public synchronized void reload(HeadgateProperties properties) {
        current = compile(properties, current.core());
        reloadError = null;
    }

    public void reloadFailed(String reason) {
        reloadError = reason;
    }

    private GatewayGeneration compile(HeadgateProperties properties, @Nullable Generation previous) {
        // First what could fail: compiling the core changes quotas that the running generation shares.
        Clients clients = new Clients(properties, resolvers, basePath);
        return new GatewayGeneration(properties, Generation.compile(properties.policySet(), ticker, previous), clients);
    }
}
