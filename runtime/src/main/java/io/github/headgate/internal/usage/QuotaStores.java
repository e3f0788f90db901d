package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.override.OverrideTable;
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
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Opens each store of usage when it is first needed, and keeps it saved and pruned. It outlives reloads. */
public final class QuotaStores implements AutoCloseable {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");

    /** A crash loses what was counted since the last save began, which must stay well under a second. */
    private static final long SAVE_PERIOD_MILLIS = 250;

    static final Duration PRUNE_PERIOD = Duration.ofHours(1);

    private final String application;
    private final Clock clock;
    private final QuotaEventPublisher events;
    private final FileStore file;
    private final Map<Store, LastingUsage> opened = new ConcurrentSkipListMap<>();

    /** What the log has been told is not being saved. */
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    /** Two threads, so that pruning never delays a save. */
    private final Scheduler threads = Schedulers.newBoundedElastic(2, 2, "headgate-usage", 60, true);

    /** The file of the local quotas, once there is one. */
    private @Nullable UsageFile counted;

    private volatile int keep = UsageOptions.DEFAULTS.keep();

    /** @param application its name, which tells its next process from an unrelated gateway with the same file */
    public QuotaStores(String application, Clock clock, ApplicationEventPublisher publisher, Ticker ticker) {
        this.application = application;
        this.clock = clock;
        this.events = new QuotaEventPublisher(publisher, new ThrottledLog(ticker));
        this.file = new FileStore(application, clock);
        threads.schedulePeriodically(this::save, SAVE_PERIOD_MILLIS, SAVE_PERIOD_MILLIS, TimeUnit.MILLISECONDS);
        threads.schedulePeriodically(this::prune, 1, PRUNE_PERIOD.toMinutes(), TimeUnit.MINUTES);
    }

    /** For the local quotas. Throws an {@code InvalidConfigurationException} if the file cannot be used. */
    public synchronized void openFile(Path wanted, LocalUsage counts) {
        if (counted != null) {
            return;
        }
        UsageFile chosen = file.fileFor(wanted);
        try {
            opened.put(Store.LOCAL, new FileUsage(chosen, counts, application, clock));
        } catch (UnusableFileException unusable) {
            chosen.disconnect();
            throw unusable.asRefusal();
        }
        counted = chosen;
        LOG.info("The usage of local quotas is kept in " + chosen.path());
    }

    public synchronized void openShared(Supplier<LastingUsage> redis) {
        if (!opened.containsKey(Store.REDIS)) {
            opened.put(Store.REDIS, redis.get());
        }
    }

    /** Also loads the file's bans and boosts into the table, and keeps the two in step from now on. It never fails. */
    public synchronized void follow(UsageOptions options, OverrideTable overrides) {
        keep = options.keep();
        UsageFile chosen = counted != null ? counted : file.fileFor(options.file());
        file.use(chosen, overrides);
        if (!chosen.isAt(options.file())) {
            LOG.warn("The change to headgate.usage.file takes effect at the next restart");
        }
    }

    public FileStore file() {
        return file;
    }

    /** Publishes the application's events. */
    public UsageStore.ThresholdListener thresholds() {
        return events;
    }

    /** Of all stores together; null if nothing has needed one. */
    public LastingUsage.@Nullable Health health() {
        return Stream.concat(opened.values().stream().map(LastingUsage::health), Stream.ofNullable(file.health()))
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
            logChange(
                    store == Store.LOCAL ? "The usage of local quotas" : "The usage of shared quotas", usage.health());
        });
        file.refresh();
        logChange("The record of bans, boosts and known consumers", file.health());
    }

    private void logChange(String what, LastingUsage.@Nullable Health health) {
        String problem = health == null ? null : health.problem();
        if (problem != null && !threads.isDisposed() && reported.add(what)) {
            LOG.error(what + " is not being saved. It goes on in memory, and would be lost in a stop. " + problem);
        } else if (problem == null && reported.remove(what)) {
            LOG.info(what + " is being saved again");
        }
    }

    void prune() {
        for (LastingUsage usage : opened.values()) {
            tryToPrune(() -> {
                usage.sweep(clock.instant().getEpochSecond());
                UsagePruner.prune(usage.history(), keep, clock.instant());
            });
        }
        tryToPrune(file::prune);
    }

    private static void tryToPrune(Runnable pruning) {
        try {
            pruning.run();
        } catch (RuntimeException failure) {
            LOG.warn("Old usage could not be removed, and is tried again in an hour: " + failure);
        }
    }

    /** Call it while the application's listeners still run. */
    public void drainEvents() {
        LastingUsage local = opened.get(Store.LOCAL);
        if (local != null) {
            local.save(); // Its events wait for that.
        }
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
        if (!file.close()) {
            LOG.error("The latest bans and boosts could not be saved, and are lost");
        }
        if (counted != null) {
            counted.close();
        }
        if (!opened.isEmpty()) {
            events.drain();
        }
        events.close();
    }
}
