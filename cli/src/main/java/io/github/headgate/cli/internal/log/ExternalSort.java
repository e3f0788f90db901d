package io.github.headgate.cli.internal.log;

import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.cli.internal.io.UnusableInputException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts more requests than fit in memory. Those that compare as equal keep their order. Each batch is sorted and
 * written to a file as a <em>run</em>, and the runs are then merged.
 */
public final class ExternalSort implements AutoCloseable {

    /** Small enough to stay in the processor's cache, and to be freed before the collector has to move it. */
    private static final long BATCH_BYTES = 4 << 20;

    /** The merge needs a buffer for each run. */
    private static final long MOST_ENTRIES = 200_000_000;

    /** About what an entry's objects take besides their text. */
    private static final int ENTRY_BYTES = 160;

    private final Comparator<LogEntry> order;
    private final long batchBytes;
    private final List<LogEntry> batch = new ArrayList<>();
    private long entries;
    private long bytes;
    private @Nullable RunFile file;

    public ExternalSort(Comparator<LogEntry> order) {
        this(order, BATCH_BYTES);
    }

    ExternalSort(Comparator<LogEntry> order, long batchBytes) {
        this.order = order;
        this.batchBytes = batchBytes;
    }

    public void add(LogEntry entry) {
        if (++entries > MOST_ENTRIES) {
            throw new UnusableInputException(
                    "The logs have over " + Text.number(MOST_ENTRIES) + " requests. Give fewer at a time.");
        }
        batch.add(entry);
        bytes += ENTRY_BYTES + entry.length();
        if (bytes >= batchBytes) {
            writeBatch();
        }
    }

    private void writeBatch() {
        batch.sort(order);
        file = file == null ? new RunFile() : file;
        file.write(batch);
        batch.clear();
        bytes = 0;
    }

    /** Call it once, after the last {@link #add}. */
    public void forEach(Consumer<LogEntry> action) {
        RunFile runs = file;
        if (runs == null) {
            batch.sort(order);
            batch.forEach(action);
            return;
        }
        writeBatch();
        Comparator<RunFile.Cursor> byEntry =
                Comparator.comparing(RunFile.Cursor::entry, order).thenComparingLong(RunFile.Cursor::start);
        PriorityQueue<RunFile.Cursor> heads = new PriorityQueue<>(byEntry);
        runs.cursors().stream().filter(RunFile.Cursor::advance).forEach(heads::add);
        while (!heads.isEmpty()) {
            RunFile.Cursor first = heads.remove();
            boolean more;
            do { // The runs of a log that is nearly in order hardly overlap.
                action.accept(first.entry());
                more = first.advance();
            } while (more && (heads.isEmpty() || byEntry.compare(first, heads.element()) < 0));
            if (more) {
                heads.add(first);
            }
        }
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}
