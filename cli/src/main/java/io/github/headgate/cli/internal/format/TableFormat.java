package io.github.headgate.cli.internal.format;

import com.opencsv.RFC4180Parser;
import com.opencsv.RFC4180ParserBuilder;
import io.github.headgate.cli.internal.io.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Values between commas, tabs, semicolons or bars, under a line that names the columns. */
final class TableFormat implements LineFormat {

    private static final List<Character> SEPARATORS = List.of(',', '\t', ';', '|');

    /** Starts the header of CloudFront and IIS. Spaces divide its names, and tabs or spaces the values under it. */
    private static final String FIELDS = "#Fields:";

    private final LogOptions options;
    private final RFC4180Parser parser;
    private final String header;
    private final int width;
    private final boolean hostIsAddress;
    private final String description;

    /** By slot, the index of its column, or -1. */
    private final int[] indexes;

    private final int lastNeeded;

    private TableFormat(LogOptions options, Columns columns, RFC4180Parser parser, String header, String[] names)
            throws UnreadableLineException {
        this.options = options;
        this.parser = parser;
        this.header = header;
        this.width = names.length;
        this.indexes = new int[columns.slots()];
        Arrays.fill(indexes, -1);
        @Nullable String[] found = new String[columns.slots()];
        int[] ranks = new int[columns.slots()];
        for (int i = 0; i < names.length; i++) {
            Columns.Match match = columns.match(names[i]);
            if (match != null && found[match.slot()] != null && match.rank() == ranks[match.slot()]) {
                throw new UnreadableLineException("two columns are named '" + Text.printable(names[i]) + "'");
            } else if (match != null && (found[match.slot()] == null || match.rank() < ranks[match.slot()])) {
                found[match.slot()] = names[i];
                ranks[match.slot()] = match.rank();
                indexes[match.slot()] = i;
            }
        }
        this.hostIsAddress = columns.complete(found);
        this.lastNeeded = IntStream.of(indexes).max().orElseThrow();
        this.description = "a table, with " + columns.describe(found);
    }

    /** The table that this line is the header of; null if no part of it is the name of a known column. */
    static @Nullable TableFormat under(String header, LogOptions options, Columns columns)
            throws UnreadableLineException {
        for (char separator : SEPARATORS) {
            RFC4180Parser parser =
                    new RFC4180ParserBuilder().withSeparator(separator).build();
            String[] names = cells(
                    parser,
                    isExtended(header)
                            ? header.substring(FIELDS.length()).strip().replaceAll("\\s+", "\t")
                            : header);
            if (names.length > 1 && Stream.of(names).anyMatch(name -> columns.match(name) != null)) {
                return new TableFormat(options, columns, parser, header, names);
            }
        }
        return null;
    }

    static boolean isExtended(String header) {
        return header.regionMatches(true, 0, FIELDS, 0, FIELDS.length());
    }

    /** Those before any quote that is left open. Each line stands alone, so that such a quote cannot swallow the rest of the file. */
    private static String[] cells(RFC4180Parser parser, String line) {
        try {
            String[] cells = parser.parseLineMulti(line);
            if (parser.isPending()) {
                parser.parseLine(""); // Forgets the open value.
            }
            return cells;
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    /** Files that were joined repeat their header. */
    boolean isHeader(String line) {
        return header.equals(line);
    }

    @Override
    public RawLine read(String line) throws UnreadableLineException {
        String[] cells = cells(
                parser,
                isExtended(header) && line.indexOf('\t') < 0 ? line.strip().replace(' ', '\t') : line);
        if (cells.length <= lastNeeded) {
            throw new UnreadableLineException("it has fewer columns than the header, or a quote is left open");
        }
        for (int i = width; i < cells.length; i++) {
            if (!cells[i].isBlank()) {
                throw new UnreadableLineException("it has more columns than the header");
            }
        }
        RawLine raw = new RawLine(options);
        for (int slot = 0; slot < indexes.length; slot++) {
            if (indexes[slot] >= 0) {
                raw.set(slot, cells[indexes[slot]]);
            }
        }
        if (hostIsAddress) {
            raw.useHostAsAddress();
        }
        return raw;
    }

    @Override
    public String description() {
        return description;
    }
}
