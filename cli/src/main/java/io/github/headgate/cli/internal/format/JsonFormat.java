package io.github.headgate.cli.internal.format;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** One JSON object on each line. The column of a nested value is its path, such as {@code request.uri}. */
final class JsonFormat implements LineFormat {

    /** A log may use values as names, and then there is no end to them. */
    private static final int MOST_NAMES = 10_000;

    /** Caddy's console format has the time first, and the rest as JSON after this. */
    private static final String CADDY = "\thandled request\t{";

    private static final JsonFactory JSON = new JsonFactory();

    private final LogOptions options;
    private final Columns columns;
    private final Map<String, Optional<Columns.Match>> matches = new HashMap<>();

    /** By slot, the column that each field was last read from. A line that lacks one has no value for it. */
    private final @Nullable String[] seen;

    private @Nullable String[] lastRead = new String[0];

    JsonFormat(LogOptions options, Columns columns) {
        this.options = options;
        this.columns = columns;
        this.seen = new String[columns.slots()];
    }

    @Override
    public @Nullable RawLine read(String text) throws UnreadableLineException {
        int caddy = text.startsWith("{") ? -1 : text.indexOf(CADDY);
        String line = caddy < 0
                ? text
                : "{\"ts\":\"" + text.substring(0, text.indexOf('\t')) + "\"," + text.substring(caddy + CADDY.length());
        if (!line.startsWith("{")) {
            return null;
        }
        RawLine raw = new RawLine(options);
        int[] ranks = new int[columns.slots()];
        Arrays.fill(ranks, Integer.MAX_VALUE);
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), line)) {
            parser.nextToken();
            readObject(parser, "", raw, ranks);
            if (parser.nextToken() != null) {
                throw new UnreadableLineException("it has more than one JSON value");
            }
        } catch (JacksonException malformed) {
            throw new UnreadableLineException("it is not one whole JSON object");
        }
        @Nullable String[] found = seen.clone();
        if (columns.complete(found)) {
            raw.useHostAsAddress();
        }
        lastRead = found;
        return raw;
    }

    private void readObject(JsonParser parser, String prefix, RawLine raw, int[] ranks) {
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            String column = prefix.isEmpty() ? name : prefix + name;
            JsonToken token = parser.nextToken();
            if (token == JsonToken.START_OBJECT) {
                readObject(parser, column + ".", raw, ranks);
            } else if (token == JsonToken.START_ARRAY) {
                // Some servers list the lines of each header, of which the gateway reads the first.
                for (token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                    readValue(parser, column, raw, ranks);
                    parser.skipChildren();
                }
            } else {
                readValue(parser, column, raw, ranks);
            }
        }
    }

    private void readValue(JsonParser parser, String column, RawLine raw, int[] ranks) {
        if (matches.size() >= MOST_NAMES) {
            matches.clear();
        }
        Columns.Match match = matches.computeIfAbsent(column, absent -> Optional.ofNullable(columns.match(absent)))
                .orElse(null);
        if (match != null
                && match.rank() < ranks[match.slot()]
                && parser.currentToken().isScalarValue()) {
            ranks[match.slot()] = match.rank();
            seen[match.slot()] = column;
            // An escaped line break would end the value early in the sort's file.
            raw.set(
                    match.slot(),
                    parser.hasToken(JsonToken.VALUE_NULL)
                            ? null
                            : parser.getString().replace('\n', ' '));
        }
    }

    @Override
    public String description() {
        return "JSON lines, with " + columns.describe(lastRead);
    }
}
