package io.github.headgate.cli.internal.format;

import io.github.headgate.cli.internal.io.Text;
import io.github.headgate.internal.binding.HttpValueParsers;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the fields of a request among named columns. A field's <em>slot</em> is its place in a {@link RawLine}. */
final class Columns {

    private static final List<Field> FIELDS = List.of(Field.values());
    private static final String HEADER = "header:";
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");

    /** Of two columns for one slot, the one with the lower {@code rank} is read. */
    record Match(int slot, int rank) {}

    private final Map<String, Match> byName = new HashMap<>();
    private final List<String> labels;

    /** The user's own names, by slot. */
    private final Map<Integer, String> mapped = new TreeMap<>();

    Columns(LogOptions options) {
        labels = Stream.concat(
                        FIELDS.stream().map(Field::label),
                        options.headers().stream().map(name -> HEADER + name))
                .toList();
        options.columns().forEach((field, column) -> mapped.put(labels.indexOf(labelOf(field)), column));
        mapped.remove(-1); // A header that no policy needs.
        mapped.forEach((slot, column) -> byName.put(relaxed(column), new Match(slot, 0)));
        for (int slot = 0; slot < labels.size(); slot++) {
            List<String> names = mapped.containsKey(slot) ? List.of() : usualNames(slot);
            for (int rank = 0; rank < names.size(); rank++) {
                byName.putIfAbsent(names.get(rank), new Match(slot, rank));
            }
        }
    }

    /** nginx calls a header {@code http_NAME}. */
    private List<String> usualNames(int slot) {
        if (slot < RawLine.FIRST_HEADER) {
            return FIELDS.get(slot).usualNames;
        }
        String header = relaxed(labels.get(slot).substring(HEADER.length()));
        return Stream.of("http", "requestheaders", "headers", "request", "cs", "")
                .map(prefix -> prefix + header)
                .toList();
    }

    static void checkField(String field) {
        String label = labelOf(field);
        if (!(label.startsWith(HEADER) && HttpValueParsers.isHeaderName(label.substring(HEADER.length())))
                && FIELDS.stream().noneMatch(known -> known.label().equals(label))) {
            throw new IllegalArgumentException("'" + field + "' is no field of a request. Use "
                    + FIELDS.stream().map(Field::label).collect(Collectors.joining(", "))
                    + " or header:NAME.");
        }
    }

    private static String labelOf(String field) {
        return field.strip().toLowerCase(Locale.ROOT);
    }

    private static String relaxed(String name) {
        return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    int slots() {
        return labels.size();
    }

    /** Null if the column holds nothing of use. */
    @Nullable
    Match match(String column) {
        return byName.get(relaxed(column));
    }

    /**
     * Checks the columns that were found, by slot. Apache's logs call the client {@code host}, so a column of that name
     * moves to the address if there is no other.
     *
     * @return whether it has moved
     */
    boolean complete(@Nullable String[] found) throws UnreadableLineException {
        for (Map.Entry<Integer, String> own : mapped.entrySet()) {
            if (found[own.getKey()] == null) {
                throw new UnreadableLineException("it has no column '" + own.getValue() + "', which --column names");
            }
        }
        if (found[Field.TIME.slot()] == null && found[Field.DATE.slot()] == null) {
            throw new UnreadableLineException(
                    "no column has a usual name for the time; name it with --column time=NAME");
        }
        if (found[Field.ADDRESS.slot()] != null) {
            return false;
        }
        String host = found[Field.HOST.slot()];
        if (host == null || !relaxed(host).equals("host") || mapped.containsKey(Field.HOST.slot())) {
            throw new UnreadableLineException(
                    "no column has a usual name for the client's address; name it with --column address=NAME");
        }
        found[Field.ADDRESS.slot()] = host;
        found[Field.HOST.slot()] = null;
        return true;
    }

    /** Such as {@code time=ts, address=client_ip}, as {@code --column} takes them. */
    String describe(@Nullable String[] found) {
        StringJoiner pairs = new StringJoiner(", ");
        for (int slot = 0; slot < found.length; slot++) {
            String column = found[slot];
            if (column != null) {
                pairs.add(labels.get(slot) + "=" + Text.printable(column.strip()));
            }
        }
        return pairs.toString();
    }
}
