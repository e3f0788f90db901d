package io.github.headgate.cli.internal.format;

import io.github.headgate.cli.internal.io.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the lines of one file, in whichever format each is, so that logs of several kinds may be joined. */
public final class LineParser {

    /** Far above any request line that a server accepts. A file with no line ends must not fill the memory. */
    public static final int LONGEST_LINE = 256 * 1024;

    /** As the extended log format of the W3C has them, before its rows. */
    private static final Pattern DIRECTIVE = Pattern.compile("#[\\w-]++:");

    private final ContainerLines containers = new ContainerLines();
    private final LogOptions options;
    private final Columns columns;
    private final Timestamps timestamps;

    /** The one that read the latest line comes first. */
    private final List<LineFormat> formats;

    private boolean forwarded;

    public LineParser(LogOptions options) {
        this.options = options;
        this.columns = new Columns(options);
        this.timestamps = new Timestamps(options);
        this.formats = new ArrayList<>(List.of(
                new JsonFormat(options, columns),
                new LoadBalancerFormat(options),
                new CommonFormat(options),
                new EnvoyFormat(options),
                new HaproxyFormat(options)));
    }

    /** Null for a line that is blank, or names the columns of those to come. */
    public @Nullable LogEntry parse(String text) throws UnreadableLineException {
        // Joined files keep their byte order marks.
        String line = containers.unwrap(notTooLong(text).startsWith("\uFEFF") ? text.substring(1) : text);
        if (line.startsWith("#") && DIRECTIVE.matcher(line).lookingAt()) {
            if (TableFormat.isExtended(line)) {
                beginTable(line, null);
            }
            return null;
        }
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

    static String notTooLong(String line) throws UnreadableLineException {
        if (line.length() > LONGEST_LINE) {
            throw new UnreadableLineException("it has over " + Text.number(LONGEST_LINE) + " characters");
        }
        return line;
    }

    private @Nullable LogEntry parseAs(LineFormat format, String line) throws UnreadableLineException {
        // In a table, a leading tab is an empty column.
        RawLine raw = format.read(format instanceof TableFormat ? line : line.strip());
        if (raw == null) {
            return null;
        }
        LogEntry entry = raw.toEntry(timestamps);
        forwarded |= raw.isForwarded();
        return entry;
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
                + (forwarded ? "; of a list of forwarded addresses, the first is the client" : "")
                + (timestamps.isZoneAssumed()
                        ? "; times with no zone are in " + options.zone().getId()
                        : "");
    }
}
