package io.github.headgate.cli.internal.log;

import io.github.headgate.cli.internal.format.LineParser;
import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.StringBuilderWriter;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.databind.json.JsonMapper;

/** Makes a line of each object of a JSON array, or of objects that are printed over several lines. */
final class JsonObjects {

    private static final Pattern START = Pattern.compile("\\s*+(\\[\\s*+[{\\]]|\\{[ \\t]*+[\\r\\n])");
    private static final int LOOK_AHEAD = 256;

    private final JsonParser parser;

    JsonObjects(Reader reader) {
        parser = JsonMapper.shared().createParser(reader);
    }

    /** Leaves the reader where it is. */
    static boolean beginAt(Reader reader) throws IOException {
        char[] start = new char[LOOK_AHEAD];
        reader.mark(start.length);
        int length = IOUtils.read(reader, start);
        reader.reset();
        return START.matcher(new String(start, 0, length)).lookingAt();
    }

    /** Null at the end. Of an object that is too long for a line it gives only the start. */
    @Nullable
    String next() throws IOException {
        try {
            JsonToken token = parser.nextToken();
            while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
                token = parser.nextToken();
            }
            if (token == null) {
                return null;
            }
            StringBuilder line = new StringBuilder();
            try (JsonGenerator copy = JsonMapper.shared().createGenerator(new StringBuilderWriter(line) {
                @Override
                public void write(char[] text, int start, int length) {
                    super.write(text, start, line.length() > LineParser.LONGEST_LINE ? 0 : length);
                }
            })) {
                copy.copyCurrentStructureExact(parser);
            }
            return line.toString();
        } catch (JacksonIOException failure) {
            throw failure.getCause();
        } catch (JacksonException malformed) {
            // The parser's own message quotes the text, which may hold a credential.
            throw new IOException(
                    "its JSON is broken at line " + parser.currentLocation().getLineNr(), malformed);
        }
    }
}
