package io.github.headgate.cli.internal.log;

import io.github.headgate.cli.internal.format.LogEntry;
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

    private static final long BATCH_BYTES = 24 << 20;

    /** About what an entry's objects take besides their text. */
    private static final int ENTRY_BYTES = 160;

    private final Comparator<LogEntry> order;
    private final long batchBytes;
    private final List<LogEntry> batch = new ArrayList<>();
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
        batch.add(entry);
        bytes += ENTRY_BYTES
                + entry.address().length()
                + entry.user().length()
                + entry.method().length()
                + entry.target().length()
                + entry.host().length();
        for (String header : entry.headers()) {
            bytes += header.length();
        }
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
        PriorityQueue<RunFile.Cursor> heads = new PriorityQueue<>(
                Comparator.comparing(RunFile.Cursor::entry, order).thenComparingLong(RunFile.Cursor::start));
        runs.cursors().stream().filter(RunFile.Cursor::advance).forEach(heads::add);
        while (!heads.isEmpty()) {
            RunFile.Cursor first = heads.remove();
            action.accept(first.entry());
            if (first.advance()) {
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
