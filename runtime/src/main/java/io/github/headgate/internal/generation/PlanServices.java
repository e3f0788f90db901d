package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.directory.DirectoryCache;
import io.github.headgate.internal.directory.HttpDirectory;
import io.github.headgate.internal.fleet.StoredAnswers;
import io.github.headgate.internal.json.JsonCodec;
import io.github.headgate.internal.settings.DirectoryOptions;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.usage.QuotaStores;
import io.github.headgate.spi.ConsumerDirectory;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.util.ClassUtils;

/** What quotas and looked-up consumers need that outlives a reload. */
public final class PlanServices implements AutoCloseable {

    final Clock clock;
    final Ticker ticker;
    final String application;
    private final QuotaStores stores;
    private final ServerCodecConfigurer codecs;
    private final Supplier<ClientHttpConnector> directoryClient;
    private final @Nullable ConsumerDirectory ownDirectory;

    private @Nullable HttpDirectory http;
    private @Nullable DirectoryCache cache;
    private volatile @Nullable Function<Map<String, Object>, byte[]> json;

    /**
     * @param application {@code spring.application.name}, or empty
     * @param ownDirectory the application's bean, which takes the place of the URL
     */
    public PlanServices(
            String application,
            Clock clock,
            Ticker ticker,
            ApplicationEventPublisher events,
            ServerCodecConfigurer codecs,
            Supplier<ClientHttpConnector> directoryClient,
            @Nullable ConsumerDirectory ownDirectory) {
        this.application = application;
        this.clock = clock;
        this.ticker = ticker;
        this.stores = new QuotaStores(application, clock, events, ticker);
        this.codecs = codecs;
        this.directoryClient = directoryClient;
        this.ownDirectory = ownDirectory;
    }

    public QuotaStores stores() {
        return stores;
    }

    /** Only for a configuration that has {@code usage.path}. */
    public byte[] toJson(Map<String, Object> document) {
        return Objects.requireNonNull(json).apply(document);
    }

    /** Does all that may fail, and changes nothing that a running configuration uses. */
    void prepare(Settings settings, EngineState state) {
        if (settings.usage().path() != null && json == null) {
            json = JsonCodec.writer(
                    codecs.getWriters(),
                    "headgate.usage.path answers in JSON, but the application has no JSON codec. Add Jackson.");
            toJson(Map.of("warm-up", List.of(Map.of("used", 0L)))); // Loads the codec's classes off the event loop.
        }
        if (settings.usage().events() != null) {
            stores.usageEvents()
                    .prepare(() -> JsonCodec.writer(
                            codecs.getWriters(),
                            "headgate.usage.events are JSON, but the application has no JSON codec. Add Jackson."));
        }
        if (settings.directory().url() != null && ownDirectory == null && http == null) {
            http = new HttpDirectory(codecs.getReaders(), directoryClient.get());
        }
        if (settings.hasQuotaIn(Store.LOCAL)) {
            stores.openFile(settings.usage().file(), state.localUsage());
        }
    }

    /** Null if there is no directory. */
    @Nullable
    DirectoryCache directoryFor(Settings settings) {
        DirectoryOptions options = settings.directory();
        Set<String> policies =
                settings.policySet().policies().stream().map(Policy::name).collect(Collectors.toUnmodifiableSet());
        ConsumerDirectory directory = ownDirectory != null || options.url() == null
                ? ownDirectory
                : Objects.requireNonNull(http).at(options.url(), options.headers(), settings.quotas());
        if (directory == null) {
            return null;
        }
        DirectoryCache.Source source =
                new DirectoryCache.Source(directory, implementsPrincipals(), options.cache(), policies);
        int mostConsumers = Math.max(settings.policySet().maxKeys(), PolicySet.DEFAULT_MAX_KEYS);
        if (cache == null) {
            cache = new DirectoryCache(source, mostConsumers, ticker);
        }
        cache.follow(source, mostConsumers);
        return cache;
    }

    private boolean implementsPrincipals() {
        return ownDirectory != null
                && ClassUtils.getMethod(ClassUtils.getUserClass(ownDirectory), "findByPrincipal", String.class)
                                .getDeclaringClass()
                        != ConsumerDirectory.class;
    }

    /** Stored answers hold for one directory, so that a gateway never takes another's consumers for its own. */
    void keepConsumersIn(StoredAnswers store, Settings settings) {
        if (cache != null) {
            cache.keepIn(
                    store,
                    ownDirectory != null
                            ? application
                            : application + " " + settings.directory().url());
        }
    }

    @Override
    public void close() {
        if (cache != null) {
            cache.close(); // First, since it saves its last answers.
        }
        stores.close();
    }
}
