package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.admission.EngineState;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.Credit;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.QuotaTerms;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import io.github.headgate.core.internal.usage.UsageStore;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.logging.ThrottledLog;
import io.github.headgate.internal.settings.Settings;
import io.github.headgate.internal.settings.UsageOptions;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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
    private static final Duration SAVE_PERIOD = Duration.ofMillis(250);

    private static final Duration BEAT_PERIOD = Duration.ofSeconds(1);

    static final Duration PRUNE_PERIOD = Duration.ofHours(1);

    private final String application;
    private final Clock clock;
    private final QuotaEventPublisher events;
    private final FileStore file;
    private final Map<Store, OpenStore> opened = new ConcurrentSkipListMap<>();

    /** Stands for this process in the stores. */
    private final String process = UUID.randomUUID().toString();

    private final UsageEvents usageEvents;
    private final JobStores jobs;
    private final Set<Sessions.Gap> gapsHandedOver = ConcurrentHashMap.newKeySet();

    /** What the log has been told is not being saved. */
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    /** A thread for each task, so that neither Redis, a receiver nor pruning delays a save to the file. */
    private final Scheduler threads = Schedulers.newBoundedElastic(8, 8, "headgate-usage", 60, true);

    /** The file in which this process counts, once there is one. */
    private volatile @Nullable UsageFile counted;

    private volatile Set<QuotaId> jobsHandedOver = Set.of();
    private volatile UsageOptions options = UsageOptions.DEFAULTS;
    private volatile Map<String, QuotaOptions> quotas = Map.of();
    private volatile @Nullable EngineState state;

    /** @param application its name, which tells its next process from an unrelated gateway with the same file */
    public QuotaStores(String application, Clock clock, ApplicationEventPublisher publisher, Ticker ticker) {
        this.application = application;
        this.clock = clock;
        this.events = new QuotaEventPublisher(publisher, new ThrottledLog(ticker));
        this.file = new FileStore(application, clock);
        this.usageEvents = new UsageEvents(process, clock);
        this.jobs = new JobStores(clock, this::fileInUse);
        repeat(this::save, SAVE_PERIOD);
        for (Store store : Store.values()) {
            repeat(() -> jobs.run(store, Jobs::saveAndSettle), SAVE_PERIOD);
        }
        repeat(() -> usageEvents.saveTo(storeOf("")), SAVE_PERIOD);
        repeat(() -> usageEvents.sendIfDue(opened.values()), SAVE_PERIOD);
        repeat(() -> opened.values().forEach(this::beat), BEAT_PERIOD);
        repeat(this::handOver, BEAT_PERIOD);
        threads.schedulePeriodically(this::prune, 1, PRUNE_PERIOD.toMinutes(), TimeUnit.MINUTES);
    }

    private void repeat(Runnable task, Duration period) {
        threads.schedulePeriodically(() -> attempt(task), period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** For work that is tried again soon. A store that fails shows in {@link #health}. */
    private static boolean attempt(Runnable task) {
        try {
            task.run();
            return true;
        } catch (RuntimeException failure) {
            LOG.debug("A store of usage failed", failure);
            return false;
        }
    }

    /** For the local quotas. Throws an {@code InvalidConfigurationException} if the file cannot be used. */
    public void openFile(Path wanted, LocalUsage counts) {
        try {
            countInFile(wanted, counts);
        } catch (UnusableFileException unusable) {
            throw unusable.asRefusal();
        }
    }

    private synchronized void countInFile(Path wanted, LocalUsage counts) {
        if (counted != null || threads.isDisposed()) {
            return;
        }
        UsageFile chosen = file.fileFor(wanted);
        try {
            open(Store.LOCAL, new FileUsage(chosen, counts, application, clock));
        } catch (UnusableFileException unusable) {
            chosen.disconnect();
            throw unusable;
        }
        counted = chosen;
        LOG.info("The usage file is " + chosen.path());
    }

    public synchronized void openShared(Supplier<LastingUsage> redis) {
        if (!opened.containsKey(Store.REDIS)) {
            open(Store.REDIS, redis.get());
        }
    }

    private void open(Store kind, LastingUsage usage) {
        OpenStore store = new OpenStore(usage, new Sessions(usage.notes(), process, clock));
        usage.onLoss(store.sessions()::onLoss);
        beat(store);
        opened.put(kind, store);
    }

    private void beat(OpenStore store) {
        long now = clock.instant().getEpochSecond();
        EngineState running = state;
        long saved = (running == null ? now : running.openCharges().earliest(now)) - BEAT_PERIOD.toSeconds();
        attempt(() -> store.sessions().beat(store.usage().health().problem() == null ? Long.valueOf(saved) : null));
    }

    /** Also loads the file's bans and boosts, and moves its counts of quotas that are now in Redis. It never fails. */
    public void follow(Settings settings, EngineState running) {
        synchronized (this) {
            options = settings.usage();
            quotas = settings.quotas();
            state = running;
            usageEvents.follow(settings, running);
            UsageFile chosen = fileInUse();
            file.use(chosen, running.overrides());
            if (!chosen.isAt(options.file())) {
                LOG.warn("The change to headgate.usage.file takes effect at the next restart");
            }
        }
        attempt(this::handOver);
    }

    private UsageFile fileInUse() {
        UsageFile inUse = counted;
        return inUse != null ? inUse : file.fileFor(options.file());
    }

    /** Adds to Redis what the file holds for it. */
    private void handOver() {
        OpenStore redis = opened.get(Store.REDIS);
        EngineState running = state;
        if (redis == null || running == null) {
            return;
        }
        // A process that has never reached Redis keeps its session in the file, so that its crash is not overlooked.
        if (counted == null
                && (Files.exists(options.file())
                        || (!redis.sessions().hasBeaten()
                                && redis.usage().health().unsaved() > 0))) {
            openFileForRedis(running);
        }
        OpenStore local = opened.get(Store.LOCAL);
        UsageFile inUse = counted;
        if (local == null || inUse == null) {
            return;
        }
        Handover handover = new Handover(inUse);
        for (QuotaOptions quota : quotas.values()) {
            if (quota.store() == Store.REDIS) {
                ((FileUsage) local.usage()).handOver(QuotaId.of(quota).name(), handover);
            }
        }
        handover.deliverTo(redis);
        Set<QuotaId> shared = quotas.values().stream()
                .filter(quota -> quota.store() == Store.REDIS)
                .map(QuotaId::of)
                .collect(Collectors.toSet());
        if (!shared.equals(jobsHandedOver)) {
            jobs.local.move(local.usage().notes(), redis.usage().notes(), shared);
            jobsHandedOver = shared;
        }
        local.sessions().gaps(false).stream()
                .filter(gapsHandedOver::add)
                .forEach(gap -> redis.sessions().onLoss(gap.from(), gap.until()));
    }

    private void openFileForRedis(EngineState running) {
        try {
            countInFile(options.file(), running.localUsage());
        } catch (UnusableFileException unusable) {
            if (reported.add("file for Redis")) {
                LOG.warn("Whatever the usage file holds for quotas in Redis cannot be added to them. "
                        + unusable.getMessage());
            }
        }
    }

    /** Where a quota's counts are. For a name that is not configured, that is Redis if it is in use. */
    @Nullable
    OpenStore storeOf(String quota) {
        QuotaOptions known = quotas.get(QuotaId.shown(quota));
        return known != null ? opened.get(known.store()) : opened.getOrDefault(Store.REDIS, opened.get(Store.LOCAL));
    }

    /** Those that its store has rows of. There are none if the store cannot be read. */
    public Set<QuotaId> quotasIn(Store kind) {
        Set<QuotaId> found = new HashSet<>();
        OpenStore store = opened.get(kind);
        if (store != null) {
            attempt(() -> UsageScan.findQuotas(store.usage().history(), found));
        }
        return found;
    }

    public JobStores jobs() {
        return jobs;
    }

    public UsageEvents usageEvents() {
        return usageEvents;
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
        return Stream.concat(
                        opened.values().stream().map(store -> store.usage().health()), Stream.ofNullable(file.health()))
                .reduce(LastingUsage.Health::and)
                .orElse(null);
    }

    /** Throws an {@link IllegalStateException} if usage cannot be saved, so that the report would be too low. */
    public UsageReport report() {
        for (OpenStore store : opened.values()) {
            store.usage().save();
            String problem = store.usage().health().problem();
            if (problem != null) {
                throw new IllegalStateException(problem);
            }
        }
        handOver();
        opened.values().forEach(this::beat); // Finds out whether the store has lost anything just now.
        return reportAsSaved();
    }

    /** Without what this process has yet to save. It throws only if a store cannot be read. */
    public UsageReport reportAsSaved() {
        Map<Store, UsageHistory> histories = new TreeMap<>();
        opened.forEach((kind, store) -> histories.put(kind, store.usage().history()));
        return new UsageReport(
                histories,
                quotas,
                opened.values().stream()
                        .flatMap(store -> store.sessions().gaps(true).stream())
                        .toList());
    }

    public UsageImport newImport() {
        return new UsageImport(this, quotas, clock.instant());
    }

    /** Tells whether the id was new. It blocks, and throws if the store fails. */
    public boolean credit(QuotaTerms terms, Period period, UsageReport.GivenCredit credit) {
        UsageRow row = UsageRow.of(
                terms,
                period,
                0,
                new Credit(
                        terms.quota()
                                .unit()
                                .exactly(new BigDecimal(credit.amount().toString())),
                        0));
        return Objects.requireNonNull(storeOf(terms.quota().name()))
                .usage()
                .adjust(List.of(new Adjustment(row, credit.id(), credit.note())))
                .get(0);
    }

    private void save() {
        opened.forEach((kind, store) -> {
            store.usage().save();
            logChange(
                    kind == Store.LOCAL ? "The usage of local quotas" : "The usage of shared quotas",
                    store.usage().health());
        });
        file.refresh();
        logChange("The record of bans, boosts and known consumers", file.health());
    }

    private void logChange(String what, LastingUsage.@Nullable Health health) {
        String problem = health == null ? null : health.problem();
        if (problem != null && !threads.isDisposed() && reported.add(what)) {
            LOG.error(what + " is not being saved. It goes on in memory, and would be lost in a crash. " + problem);
        } else if (problem == null && reported.remove(what)) {
            LOG.info(what + " is being saved again");
        }
    }

    void prune() {
        for (OpenStore store : opened.values()) {
            tryToPrune(() -> {
                store.usage().sweep(clock.instant().getEpochSecond());
                UsagePruner.prune(store.usage().history(), options.keep(), clock.instant());
            });
        }
        tryToPrune(file::prune);
        for (Store store : Store.values()) {
            attempt(() -> jobs.run(store, Jobs::settleUnread));
        }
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
        OpenStore local = opened.get(Store.LOCAL);
        if (local != null) {
            local.usage().save(); // Its events wait for that.
        }
        if (!opened.isEmpty()) {
            events.drain();
        }
    }

    @Override
    public synchronized void close() {
        if (threads.isDisposed()) {
            return;
        }
        threads.dispose();
        UsageFile last = fileInUse();
        for (Store store : Store.values()) {
            attempt(() -> jobs.run(store, Jobs::saveAndSettle));
        }
        jobs.close();
        opened.values().forEach(this::beat);
        usageEvents.close(storeOf(""), () -> new FileNotes(last));
        opened.forEach((kind, store) -> close(kind, store, last));
        if (!file.close()) {
            LOG.error("The latest bans and boosts could not be saved, and are lost");
        }
        last.close();
        if (!opened.isEmpty()) {
            events.drain();
        }
        events.close();
    }

    /** What Redis has not taken waits in the file. With no disk it is logged, and the session stays as a gap. */
    private void close(Store kind, OpenStore store, UsageFile last) {
        store.usage().close();
        beat(store);
        if (store.usage().health().unsaved() == 0
                && attempt(() -> store.sessions().end(process))) {
            return;
        }
        LastingUsage.Leftovers left = store.usage().leftovers();
        List<UsageRow> counts = left.rows().stream()
                .filter(row -> !row.quota().isOfSplits() && row.used() != 0)
                .toList();
        if (kind == Store.REDIS
                && (store.sessions().hasBeaten() || !counts.isEmpty())
                && attempt(() -> new Handover(last).keep(left, process))) {
            LOG.warn("Redis is away, so the changes to " + counts.size() + " counts of usage wait in " + last.path()
                    + ". The next gateway that starts with this file adds them.");
        } else if (!counts.isEmpty()) {
            LOG.error("This usage could not be saved. Post it to usage/import of Headgate's endpoint:\n"
                    + UsageCsv.ofIncrements(counts, process));
        }
    }
}
