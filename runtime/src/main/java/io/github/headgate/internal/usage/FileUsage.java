package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.usage.Adjustment;
import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.core.internal.usage.Notes;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The local quotas: counted in memory, and kept in step with the usage file. A save adds what this process has counted
 * since the last, and learns what any other has added, so the old and the new process of a restart can overlap.
 */
final class FileUsage implements LastingUsage {

    private static final Log LOG = LogFactory.getLog("io.github.headgate");
    private static final int BATCH = 10_000;
    private static final long NOTHING_READ = -1;
    private static final Duration LAST_WAIT = Duration.ofSeconds(5);

    private final UsageFile file;
    private final UsageRows rows;
    private final LocalUsage counts;
    private final String application;
    private final Clock clock;
    private final Pause afterCopy = new Pause();

    /** The number of the last change in the file that the counts include. */
    private long lastChange = NOTHING_READ;

    private boolean metAnother;
    private volatile @Nullable String problem;

    /** Throws an {@link UnusableFileException} unless the file can be used now, or once another process lets go of it. */
    FileUsage(UsageFile file, LocalUsage counts, String application, Clock clock) {
        this.file = file;
        this.rows = new UsageRows(file);
        this.counts = counts;
        this.application = application;
        this.clock = clock;
        UnusableFileException failure = exchange();
        if (failure != null && !failure.locked) {
            throw failure;
        }
    }

    @Override
    public UsageHistory history() {
        return rows;
    }

    @Override
    public Notes notes() {
        return new FileNotes(file);
    }

    @Override
    public void onLoss(BiConsumer<Long, Long> listener) {
        counts.onLoss(listener);
    }

    @Override
    public Leftovers leftovers() {
        return new Leftovers(counts.oldestUnsaved(Integer.MAX_VALUE).differences(), List.of());
    }

    @Override
    public synchronized List<Boolean> adjust(List<Adjustment> adjustments) {
        record Done(List<Optional<UsageRow>> rows, long lastChange) {}
        saveOrThrow();
        Done done = file.write(database -> {
            learnChanges();
            List<Optional<UsageRow>> changed = new ArrayList<>();
            for (Adjustment adjustment : adjustments) {
                changed.add(rows.adjust(database, adjustment));
            }
            return new Done(changed, rows.lastChange());
        });
        done.rows().forEach(row -> row.ifPresent(this::learnIfRecent));
        lastChange = done.lastChange();
        return done.rows().stream().map(Optional::isPresent).toList();
    }

    /** For a quota whose store has become Redis. */
    synchronized void handOver(String quota, Handover handover) {
        saveOrThrow();
        if (handover.takeRowsOf(quota)) {
            Stream.of(CalendarUnit.values()).forEach(per -> counts.forget(new QuotaId(quota, per)));
            LOG.info("The usage of quota '" + QuotaId.shown(quota) + "' moves from " + file.path() + " to Redis");
        }
    }

    private void saveOrThrow() {
        UnusableFileException failure = exchange();
        if (failure != null) {
            throw failure;
        }
    }

    private void learnIfRecent(UsageRow row) {
        if (row.period().end() > recentSince(row.quota())) {
            counts.learn(row);
        }
    }

    /** Only a period that ended lately can bear on a key's next one. The others, and all splits, stay on the disk. */
    private long recentSince(QuotaId quota) {
        return quota.isOfSplits()
                ? Long.MAX_VALUE - 1
                : clock.instant().getEpochSecond() - quota.per().longestSeconds();
    }

    @Override
    public Health health() {
        return new Health(counts.unsaved(), problem);
    }

    @Override
    public void save() {
        exchange();
    }

    /** Saves what was unsaved when it began, so that it ends under any load. Null if that worked. */
    private synchronized @Nullable UnusableFileException exchange() {
        UnusableFileException failure = null;
        try {
            learnChanges();
            for (long left = counts.unsaved(); left > 0; left -= BATCH) {
                saveBatch();
            }
        } catch (UnusableFileException unusable) {
            failure = unusable;
        } catch (RuntimeException unreadable) {
            failure = UnusableFileException.of(
                    file.path(),
                    "The file is damaged (" + unreadable.getMessage()
                            + "). Restore a backup, or move it away to start from no usage.");
        }
        problem = failure == null ? null : failure.getMessage();
        counts.holdEventsUntilSaved(failure == null);
        if (failure != null && failure.locked && !file.isOpen() && afterCopy.isOver()) {
            learnFromCopy();
        }
        return failure;
    }

    private void saveBatch() {
        record Saved(LocalUsage.Batch batch, long lastChange) {}
        Saved saved = file.write(database -> {
            learnChanges(); // No other process can write now, so none of them takes the same threshold for its own.
            LocalUsage.Batch batch = counts.oldestUnsaved(BATCH);
            return new Saved(batch, rows.add(database, batch.differences()));
        });
        counts.markSaved(saved.batch());
        lastChange = saved.lastChange();
    }

    private void learnChanges() {
        if (lastChange == NOTHING_READ) {
            file.reserveCountsFor(application);
            learnAll();
            return;
        }
        List<UsageRows.Change> changes;
        do {
            changes = rows.changesAfter(lastChange, BATCH);
            if (changes.isEmpty()) {
                return;
            }
            noteAnotherProcess();
            if (changes.get(0).number() != lastChange + 1) {
                learnAll();
                return;
            }
            changes.forEach(change -> learnIfRecent(change.row()));
            lastChange += changes.size();
        } while (changes.size() == BATCH);
    }

    private void learnAll() {
        long before = rows.lastChange();
        learnRecentRows(rows);
        lastChange = before;
    }

    private void learnRecentRows(UsageRows source) {
        UsageScan scan = new UsageScan(
                source,
                0,
                quota -> {
                    long since = recentSince(quota);
                    counts.skipUntil(quota, source.lastEnd(quota, since));
                    return new UsageScan.Wanted(since, Long.MAX_VALUE, null);
                },
                UsageHistory.Position.START);
        while (!scan.isDone()) {
            scan.next().forEach(counts::learn);
        }
    }

    /** A process on format 1 locks the file until it exits. Nothing from a copy is saved, so a bad one harms no bill. */
    private void learnFromCopy() {
        long begun = System.nanoTime();
        try {
            file.readCopy(copy -> learnRecentRows(new UsageRows(copy)));
        } catch (IOException | RuntimeException torn) {
            LOG.debug("A copy of the locked usage file could not be read, and is made again", torn);
        }
        afterCopy.after(begun);
    }

    private void noteAnotherProcess() {
        if (!metAnother) {
            metAnother = true;
            LOG.info(
                    "Another process counts in " + file.path()
                            + " too, as in a rolling restart. If it is an unrelated gateway, give each its own headgate.usage.file.");
        }
    }

    @Override
    public void sweep(long time) {
        counts.sweep(time);
    }

    /** A process that locks the file may be stopping too, and is given a moment. The file stays open for its other users. */
    @Override
    public void close() {
        long begun = System.nanoTime();
        UnusableFileException failure = exchange();
        while (failure != null
                && failure.locked
                && counts.unsaved() > 0
                && System.nanoTime() - begun < LAST_WAIT.toNanos()) {
            failure = exchange(); // Each try waits for the lock.
        }
    }
}
