package io.github.headgate.autoconfigure;

import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.settings.Settings;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.context.ApplicationListener;

/** Compiles a new generation on each refresh. After a mistake the old one keeps running, and the reason is logged. */
final class ConfigurationReloader implements ApplicationListener<EnvironmentChangeEvent> {

    private static final Log LOG = LogFactory.getLog(ConfigurationReloader.class);

    private final PropertiesLoader source;
    private final Generations generations;
    private final RouteChangeListener audit;
    private final Settings atStart;

    ConfigurationReloader(PropertiesLoader source, Generations generations, RouteChangeListener audit) {
        this.source = source;
        this.generations = generations;
        this.audit = audit;
        this.atStart = generations.current().settings();
    }

    @Override
    public synchronized void onApplicationEvent(EnvironmentChangeEvent event) {
        long running = generations.current().number();
        try {
            Settings settings = source.read();
            warnOfWhatNeedsARestart(settings);
            generations.reload(settings);
        } catch (RuntimeException e) {
            String reason = e instanceof InvalidConfigurationException ? String.valueOf(e.getMessage()) : e.toString();
            generations.reloadFailed(reason);
            LOG.error("Headgate keeps running generation " + running + ", because the new configuration is refused. "
                    + reason);
            return;
        }
        LOG.info("Headgate now runs generation " + (running + 1));
        // Changed routes are audited once the gateway has built them. Until then, new ones would seem unknown.
        if (event.getKeys().stream().noneMatch(key -> key.startsWith(GatewayProperties.PREFIX + ".routes"))) {
            audit.runSoon();
        }
    }

    private void warnOfWhatNeedsARestart(Settings fresh) {
        warnIf(!source.enabled(), "enabled");
        warnIf(fresh.filterOrder() != atStart.filterOrder(), "filter-order");
        warnIf(
                fresh.migrateRequestRateLimiter() != atStart.migrateRequestRateLimiter(),
                "migrate-request-rate-limiter");
    }

    private static void warnIf(boolean changed, String property) {
        if (changed) {
            LOG.warn("The change to headgate." + property + " takes effect at the next restart");
        }
    }
}
