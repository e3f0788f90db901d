package io.github.headgate.internal.usage;

import io.github.headgate.core.internal.usage.LastingUsage;
import io.github.headgate.core.internal.usage.LocalUsage;
import io.github.headgate.core.internal.usage.UsageHistory;
import io.github.headgate.core.internal.usage.UsageRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The local quotas: counted in memory, restored from the usage file at the start, and saved to it in batches. */
final class FileUsage implements LastingUsage {

    private static final int BATCH = 10_000;

    private final UsageFile file;
    private final LocalUsage counts;

    /** Taken from the counts, but not yet in the file. It goes first, so that no older value replaces a newer one. */
    private volatile List<UsageRow> unwritten = List.of();

    private volatile @Nullable String problem;

    /** Takes over the file, and closes it if it cannot be read. */
    FileUsage(UsageFile file, LocalUsage counts, long now) {
        this.file = file;
        this.counts = counts;
        try {
            restore(now);
        } catch (RuntimeException unreadable) {
            file.close();
            throw UsageFile.refusal(
                    file.path(),
                    "The file is damaged (" + unreadable.getMessage()
                            + "). Restore a backup, or move it away to start from no usage.");
        }
    }

    /** Only a period that ended lately can bear on a key's next one. The others stay on the disk. */
    private void restore(long now) {
        UsageScan scan = new UsageScan(
                file,
                0,
                quota -> {
                    long since = now - quota.per().longestSeconds();
                    counts.skipUntil(quota, file.lastEnd(quota, since));
                    return new UsageScan.Ends(since, Long.MAX_VALUE);
                },
                UsageHistory.Position.START);
        while (!scan.isDone()) {
            scan.next().forEach(counts::restore);
        }
    }

    @Override
    public UsageHistory history() {
        return file;
    }

    @Override
    public Health health() {
        return new Health((long) counts.unsaved() + unwritten.size(), problem);
    }

    /** Saves what was unsaved when it began, so that it ends under any load. */
    @Override
    public synchronized void save() {
        try {
            for (long left = health().unsaved(); left > 0; ) {
                unwritten = unwritten.isEmpty() ? counts.takeUnsaved(BATCH) : unwritten;
                file.write(unwritten);
                left -= Math.max(1, unwritten.size());
                unwritten = List.of();
                problem = null;
            }
        } catch (RuntimeException failure) {
            problem = file.path() + " cannot be written: " + failure.getMessage();
        }
    }

    @Override
    public void sweep(long time) {
        counts.sweep(time);
    }

    @Override
    public synchronized void close() {
        save();
        file.close();
    }
}
