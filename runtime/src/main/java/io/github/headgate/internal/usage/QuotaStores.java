package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.logging.ThrottledLog;
import io.github.headgate.internal.settings.UsageOptions;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Opens each store of usage when a quota first needs it, and keeps it saved and pruned. It outlives reloads. */
public final class QuotaStores implements AutoCloseable {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");

    /** A crash loses what was counted since the last save began, which must stay well under a second. */
    private static final long SAVE_PERIOD_MILLIS = 250;

    static final Duration PRUNE_PERIOD = Duration.ofHours(1);

    private final Clock clock;
    private final QuotaEventPublisher events;
    private final Map<Store, LastingUsage> opened = new ConcurrentSkipListMap<>();
    private final Map<Store, String> reported = new EnumMap<>(Store.class);

    /** Two threads, so that pruning never delays a save. */
    private final Scheduler threads = Schedulers.newBoundedElastic(2, 2, "headgate-usage", 60, true);

    private @Nullable Path file;
    private volatile int keep = UsageOptions.DEFAULTS.keep();

    public QuotaStores(Clock clock, ApplicationEventPublisher application, Ticker ticker) {
        this.clock = clock;
        this.events = new QuotaEventPublisher(application, new ThrottledLog(ticker));
    }

    /** Throws an {@code InvalidConfigurationException} if the file cannot be used. */
    public synchronized void openFile(Path wanted, LocalUsage counts) {
        if (file == null) {

            UsageFile usageFile = UsageFile.open(wanted);
            start(Store.LOCAL, new FileUsage(usageFile, counts, clock.instant().getEpochSecond()));
            file = wanted;
            LOG.info("The usage of local quotas is kept in " + usageFile.path());
        } else if (!file.equals(wanted)) {
            LOG.warn("The change to headgate.usage.file takes effect at the next restart");
        }
    }

    public synchronized void openShared(Supplier<LastingUsage> redis) {
        if (!opened.containsKey(Store.REDIS)) {
            start(Store.REDIS, redis.get());
        }
    }

    private void start(Store store, LastingUsage usage) {
        if (opened.isEmpty()) {
            threads.schedulePeriodically(this::save, SAVE_PERIOD_MILLIS, SAVE_PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            threads.schedulePeriodically(this::prune, 1, PRUNE_PERIOD.toMinutes(), TimeUnit.MINUTES);
        }
        opened.put(store, usage);
    }

    public void follow(UsageOptions options) {
        keep = options.keep();
    }

    /** Publishes the application's events. */
    public UsageStore.ThresholdListener thresholds() {
        return events;
    }

    /** Of all stores together; null if no quota has needed one. */
    public LastingUsage.@Nullable Health health() {
        return opened.values().stream()
                .map(LastingUsage::health)
                .reduce(LastingUsage.Health::and)
                .orElse(null);
    }

    /** Throws an {@link IllegalStateException} if usage cannot be saved, so that the report would be too low. */
    public UsageReport report() {
        for (LastingUsage usage : opened.values()) {
            usage.save();
            String problem = usage.health().problem();
            if (problem != null) {
                throw new IllegalStateException(problem);
            }
        }
        return new UsageReport(
                opened.values().stream().map(LastingUsage::history).toList());
    }

    private void save() {
        opened.forEach((store, usage) -> {
            usage.save();
            String problem = usage.health().problem();
            if (problem != null && reported.put(store, problem) == null) {
                LOG.error("Usage is not being saved: " + problem
                        + ". Counting goes on in memory, and would be lost in a stop.");
            } else if (problem == null && reported.remove(store) != null) {
                LOG.info("Usage is being saved again");
            }
        });
    }

    void prune() {
        for (LastingUsage usage : opened.values()) {
            try {
                usage.sweep(clock.instant().getEpochSecond());
                UsagePruner.prune(usage.history(), keep, clock.instant());
            } catch (RuntimeException failure) {
                LOG.warn("Old usage could not be removed, and is tried again in an hour: " + failure);
            }
        }
    }

    /** Call it while the application's listeners still run. */
    public void drainEvents() {
        if (!opened.isEmpty()) {
            events.drain();
        }
    }

    @Override
    public synchronized void close() {
        threads.dispose();
        for (LastingUsage usage : opened.values()) {
            usage.close();
            LastingUsage.Health health = usage.health();
            if (health.unsaved() > 0) {
                LOG.error(
                        "The latest changes to " + health.unsaved() + " counts of usage are lost: " + health.problem());
            }
        }
        events.close();
    }
}
