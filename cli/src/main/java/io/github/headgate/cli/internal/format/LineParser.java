package io.github.headgate.cli.internal.format;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the lines of one file, in whichever format each is, so that logs of several kinds may be joined. */
public final class LineParser {

    private final LogOptions options;
    private final Columns columns;
    private final Timestamps timestamps;

    /** The one that read the latest line comes first. */
    private final List<LineFormat> formats;

    public LineParser(LogOptions options) {
        this.options = options;
        this.columns = new Columns(options);
        this.timestamps = new Timestamps(options);
        this.formats = new ArrayList<>(
                List.of(new JsonFormat(options, columns), new LoadBalancerFormat(options), new CommonFormat(options)));
    }

    /** Null for a line that is blank, or names the columns of those to come. */
    public @Nullable LogEntry parse(String text) throws UnreadableLineException {
        // Joined files keep their byte order marks.
        String line = text.startsWith("\uFEFF") ? text.substring(1) : text;
        if (line.isBlank() || (formats.get(0) instanceof TableFormat table && table.isHeader(line))) {
            return null;
        }
        UnreadableLineException first = null;
        for (int i = 0; i < formats.size(); i++) {
            try {
                LogEntry entry = parseAs(formats.get(i), line);
                if (entry != null) {
                    Collections.swap(formats, 0, i);
                    return entry;
                }
            } catch (UnreadableLineException unreadable) {
                first = first == null ? unreadable : first;
            }
        }
        beginTable(line, first);
        return null;
    }

    private @Nullable LogEntry parseAs(LineFormat format, String line) throws UnreadableLineException {
        // In a table, a leading tab is an empty column.
        RawLine raw = format.read(format instanceof TableFormat ? line : line.strip());
        return raw == null ? null : raw.toEntry(timestamps);
    }

    /** Takes a line that no format could read for a header, or else throws the best reason why it is unreadable. */
    private void beginTable(String line, @Nullable UnreadableLineException reason) throws UnreadableLineException {
        TableFormat table;
        try {
            table = line.strip().startsWith("{") ? null : TableFormat.under(line, options, columns);
        } catch (UnreadableLineException incomplete) {
            throw reason == null ? incomplete : reason;
        }
        if (table == null) {
            throw reason == null ? new UnreadableLineException("it is in no known format") : reason;
        }
        formats.removeIf(TableFormat.class::isInstance);
        formats.add(0, table);
    }

    /** The format of the latest request, and what was assumed. */
    public String description() {
        return formats.get(0).description()
                + (timestamps.isZoneAssumed()
                        ? "; times with no zone are in " + options.zone().getId()
                        : "");
    }
}
