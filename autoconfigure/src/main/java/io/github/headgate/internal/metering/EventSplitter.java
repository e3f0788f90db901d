package io.github.headgate.internal.metering;

import io.github.headgate.internal.json.JsonScanner;
import java.nio.charset.StandardCharsets;

/** Finds the JSON in a response, which may be one document, a document on each line, or server-sent events. It keeps none of it. */
final class EventSplitter {

    private static final byte[] DATA = "data:".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] LINE_END = {'\n'};

    private enum State {
        UNKNOWN,
        JSON,
        /** The rest of a line of JSON that is malformed. */
        BAD_LINE,
        /** The start of a line of an event stream. */
        FIELD_NAME,
        DATA,
        OTHER_FIELD
    }

    private final ReportedUsage usage;
    private final JsonScanner scanner;
    private State state = State.UNKNOWN;
    private int matched;
    private boolean afterReturn;
    private boolean sawMalformedJson;

    EventSplitter(ReportedUsage usage) {
        this.usage = usage;
        this.scanner = new JsonScanner(usage);
    }

    /** Whether a document that is not an event stream could not be read whole. */
    boolean sawMalformedJson() {
        return sawMalformedJson;
    }

    void feed(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to) {
            at = switch (state) {
                case UNKNOWN -> sniff(bytes[at]) ? at : at + 1;
                case JSON -> readJson(bytes, at, to);
                case FIELD_NAME -> readFieldName(bytes[at]) ? at + 1 : at;
                case BAD_LINE, DATA, OTHER_FIELD -> readRestOfLine(bytes, at, to);
            };
        }
    }

    /** Skips spaces and a byte order mark. */
    private boolean sniff(byte b) {
        if (b >= 0 && !JsonScanner.isSpace(b)) {
            state = b == '{' || b == '[' ? State.JSON : State.FIELD_NAME;
        }
        return state != State.UNKNOWN;
    }

    private int readJson(byte[] bytes, int from, int to) {
        int end = scanner.feed(bytes, from, to);
        if (scanner.problem() != null) {
            sawMalformedJson = true;
            state = State.BAD_LINE;
        }
        return end;
    }

    /** Tells whether it has used the byte up. */
    private boolean readFieldName(byte b) {
        boolean secondHalfOfLineEnd = afterReturn && b == '\n';
        afterReturn = b == '\r' && matched == 0;
        if (matched == 0 && (b == '\n' || b == '\r')) {
            if (!secondHalfOfLineEnd) {
                endEvent();
            }
            return true;
        }
        boolean matches = b == DATA[matched];
        matched++;
        if (!matches || matched == DATA.length) {
            state = matches ? State.DATA : State.OTHER_FIELD;
            matched = 0;
        }
        return matches;
    }

    private int readRestOfLine(byte[] bytes, int from, int to) {
        int end = from;
        while (end < to && (bytes[end] > '\r' || (bytes[end] != '\n' && bytes[end] != '\r'))) {
            end++;
        }
        if (state == State.DATA) {
            scanner.feed(bytes, from, end);
            scanner.feed(LINE_END, 0, end < to ? 1 : 0);
        }
        if (end == to) {
            return end;
        }
        if (state == State.BAD_LINE) {
            endEvent();
        }
        state = state == State.BAD_LINE ? State.JSON : State.FIELD_NAME;
        afterReturn = bytes[end] == '\r';
        return end + 1;
    }

    private void endEvent() {
        if (!scanner.isBetweenValues()) {
            scanner.reset();
            usage.abandonEvent();
        }
    }
}
