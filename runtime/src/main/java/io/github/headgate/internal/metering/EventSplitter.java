package io.github.headgate.internal.metering;

import io.github.headgate.internal.json.JsonScanner;
import java.nio.charset.StandardCharsets;

/** Finds the JSON in a response, which may be one document, a document on each line, server-sent events or AWS's events. It keeps none of it. */
final class EventSplitter {

    private static final byte[] DATA = "data:".getBytes(StandardCharsets.US_ASCII);

    private enum State {
        UNKNOWN,
        JSON,
        AWS_EVENTS,
        /** The start of a line of an event stream. */
        FIELD_NAME,
        DATA,
        OTHER_FIELD
    }

    private final ReportedUsage usage;
    private final JsonScanner scanner;
    private final AwsEventStream awsEvents;

    private State state = State.UNKNOWN;
    private int matched;
    private boolean afterReturn;
    private boolean sawMalformedJson;

    EventSplitter(ReportedUsage usage) {
        this.usage = usage;
        this.scanner = new JsonScanner(usage);
        this.awsEvents = new AwsEventStream(scanner, this::endEvent);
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

                case AWS_EVENTS -> awsEvents.feed(bytes, at, to);
                case FIELD_NAME -> readFieldName(bytes[at]) ? at + 1 : at;
                case JSON, DATA, OTHER_FIELD -> readRestOfLine(bytes, at, to);
            };
        }
    }

    /** Skips spaces and a byte order mark. */
    private boolean sniff(byte b) {
        if (b == 0) {
            state = State.AWS_EVENTS; // The first byte of a length under 16 MB.
        } else if (b > 0 && !JsonScanner.isSpace(b)) {
            state = b == '{' || b == '[' ? State.JSON : State.FIELD_NAME;
        }
        return state != State.UNKNOWN;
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
        boolean json = state != State.OTHER_FIELD;
        int end = from;
        while (end < to && (bytes[end] > '\r' || (bytes[end] != '\n' && bytes[end] != '\r'))) {
            end++;
        }
        if (json) {
            scanner.feed(bytes, from, Math.min(to, end + 1));

            sawMalformedJson |= state == State.JSON && scanner.problem() != null;
        }
        return end == to ? end : endLine(bytes, end);
    }

    private int endLine(byte[] bytes, int end) {

        if (state == State.JSON && scanner.problem() != null) {
            endEvent();
        }

        state = state == State.JSON ? State.JSON : State.FIELD_NAME;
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
