package io.github.headgate.internal.generation;

import io.github.headgate.config.Mistake;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaStatistics;
import io.github.headgate.core.internal.remote.StoreExtensions;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RemoteStore;
import io.github.headgate.internal.binding.ReadContext;
import io.github.headgate.internal.directory.DirectoryCache;
import io.github.headgate.internal.directory.DirectoryOptions;
import io.github.headgate.internal.directory.HttpDirectory;
import io.github.headgate.internal.json.JsonCodec;
import io.github.headgate.internal.settings.PlanSettings;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.usage.QuotaStores;
import io.github.headgate.spi.ConsumerDirectory;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import org.springframework.http.codec.ServerCodecConfigurer;

/** What quotas and looked-up consumers need that outlives a reload, and how a configuration is joined to it. */
public final class PlanServices implements SmartLifecycle, AutoCloseable {

    private final Clock clock;
    private final Ticker ticker;
    private final QuotaStores stores;
    private final ServerCodecConfigurer codecs;
    private final @Nullable ConsumerDirectory ownDirectory;
    private volatile Map<String, QuotaStatistics> statistics = Map.of();
    private @Nullable HttpDirectory http;
    private @Nullable DirectoryCache cache;
    private volatile @Nullable Function<Map<String, Object>, byte[]> json;
    private volatile boolean running;

    /** @param ownDirectory the application's bean, which takes the place of the URL */
    public PlanServices(
            Clock clock,
            Ticker ticker,
            ApplicationEventPublisher events,
            ServerCodecConfigurer codecs,
            @Nullable ConsumerDirectory ownDirectory) {
        this.clock = clock;
        this.ticker = ticker;
        this.stores = new QuotaStores(clock, events, ticker);
        this.codecs = codecs;
        this.ownDirectory = ownDirectory;
    }

    public QuotaStores stores() {
        return stores;
    }

    /** By quota name. */
    public Map<String, QuotaStatistics> statistics() {
        return statistics;
    }

    /** Only for a configuration that has {@code usage.path}. */
    public byte[] toJson(Map<String, Object> document) {
        return Objects.requireNonNull(json).apply(document);
    }

    /** Does all that may fail, and changes nothing that a running configuration uses. */
    void prepare(Settings settings, @Nullable RemoteStore store) {
        PlanSettings plans = settings.plans();
        boolean waitsInRedis = settings.properties().policySet().policies().stream()
                .anyMatch(policy -> policy.isShared()
                        && !plans.inFlightAndWaitsOf(policy.name()).ruleWaits().isEmpty());
        if ((plans.hasQuotaIn(Store.REDIS) || plans.hasInFlightLimitIn(Store.REDIS) || waitsInRedis)
                && StoreExtensions.of(store) == null) {
            throw ReadContext.refusalOf(List.of(new Mistake(
                    "headgate.policies",
                    null,
                    "A quota, an in-flight limit or a max-wait has store: redis, which the application's own RemoteStore bean cannot serve. Remove the bean, or use local.",
                    null)));
        }
        if (plans.usage().path() != null && json == null) {
            json = JsonCodec.writer(
                    codecs.getWriters(),
                    "headgate.usage.path answers in JSON, but the application has no JSON codec. Add Jackson.");
            toJson(Map.of("warm-up", List.of(Map.of("used", 0L)))); // Loads the codec's classes off the event loop.
        }
        if (plans.directory().url() != null && ownDirectory == null && http == null) {
            http = new HttpDirectory(codecs.getReaders());
        }
        if (plans.hasQuotaIn(Store.LOCAL)) {
            stores.openFile(plans.usage().file());
        }
    }

    /** Joins a configuration that takes no requests yet. Its shared store, if it needs one, must be open. */
    void join(RunningConfiguration configuration, PlanSettings plans, @Nullable RemoteStore store) {
        PolicySet set = configuration.properties().policySet();
        if (plans.hasQuotaIn(Store.REDIS)) {
            stores.openShared(Objects.requireNonNull(StoreExtensions.of(store)));
        }
        stores.follow(plans.usage(), set.maxKeys());
        Map<String, QuotaStatistics> kept = new TreeMap<>();
        Set<String> policies =
                Set.copyOf(configuration.pipeline().selector().policies().keySet());
        configuration.joinPlans(
                quota -> {
                    QuotaStatistics own = kept.computeIfAbsent(
                            quota.name(), absent -> statistics.getOrDefault(absent, new QuotaStatistics()));
                    return new ActiveQuota(quota, stores.countsIn(quota.store()), own, clock, set.reveal());
                },
                directoryFor(plans.directory(), policies, set.maxKeys()));
        statistics = kept;
    }

    private @Nullable DirectoryCache directoryFor(DirectoryOptions options, Set<String> policies, int maxKeys) {
        ConsumerDirectory directory = ownDirectory != null || options.url() == null
                ? ownDirectory
                : Objects.requireNonNull(http).at(options.url(), options.headers());
        if (directory == null) {
            return null;
        }
        DirectoryCache.Source source = new DirectoryCache.Source(directory, options.cache(), policies);
        int mostConsumers = Math.max(maxKeys, PolicySet.DEFAULT_MAX_KEYS);
        if (cache == null) {
            cache = new DirectoryCache(source, mostConsumers, ticker);
        }
        cache.follow(source, mostConsumers);
        return cache;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops after the web server, and before the beans that listeners of events need. */
    @Override
    public int getPhase() {
        return 1;
    }

    @Override
    public void stop() {
        running = false;
        stores.drainEvents();
    }

    @Override
    public void close() {
        stores.close();
        if (cache != null) {
            cache.close();
        }
        if (http != null) {
            http.close();
        }
    }
}
