package io.github.headgate.internal.body;

import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code multipart/form-data}. Spring's reader fails on some ways of cutting a body into chunks, and logs an error for each
 * malformed one.
 *
 * <p>Servers differ on a boundary that follows a bare line feed, stands within a line or comes after the last one, so
 * that one sees a part where another sees content. Any such boundary is refused.
 */
final class MultipartBody implements FormScanner {

    private static final int LONGEST_HEADERS = 8192;
    private static final int LINE_END = 2;

    private enum State {
        PREAMBLE,
        AFTER_BOUNDARY,
        HEADERS,
        CONTENT,
        EPILOGUE
    }

    private final FormNames names;
    private final SelectedFields.Reading reading;
    private final Charset charset;

    /** A line end, two hyphens and the boundary. */
    private final byte[] delimiter;

    /** The bytes before {@link #end} are the latest of the body, and at least as many as a delimiter has. */
    private final byte[] recent;

    private int end;

    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private PartHeaders headers = new PartHeaders();
    private State state = State.PREAMBLE;
    private long bytesInState;
    private @Nullable String path;

    MultipartBody(SelectedFields fields, BodyType type) {
        this.names = fields.formNames();
        this.reading = fields.newReading();
        this.charset = type.charset();
        this.delimiter = ("\r\n--" + type.boundary()).getBytes(StandardCharsets.US_ASCII);
        this.recent = new byte[4 * delimiter.length];
        this.end = delimiter.length;
        // The first boundary needs no line end before it.
        remember((byte) '\r');
        remember((byte) '\n');
    }

    static BodyRefusedException malformed() {
        return BodyRefusedException.bad("is not a well-formed multipart form");
    }

    @Override
    public void feed(byte[] bytes, int from, int to) {
        for (int i = from; i < to; i++) {
            byte b = bytes[i];
            remember(b);
            bytesInState++;
            if (endsWithDelimiterFrom(LINE_END)) {
                onBoundary();
                continue;
            }
            switch (state) {
                case CONTENT -> onContent(b);
                case AFTER_BOUNDARY -> onByteAfterBoundary();
                case HEADERS -> onHeaderByte(b);
                case PREAMBLE, EPILOGUE -> {
                    if (b == ':') {
                        throw malformed(); // Some servers take a header here for one more part.
                    }
                }
            }
        }
    }

    private void remember(byte b) {
        if (end == recent.length) {
            System.arraycopy(recent, end - delimiter.length, recent, 0, delimiter.length);
            end = delimiter.length;
        }
        recent[end++] = b;
    }

    private boolean endsWithDelimiterFrom(int offset) {
        int start = end - delimiter.length + offset;
        return recent[start] == delimiter[offset]
                && Arrays.equals(recent, start, end, delimiter, offset, delimiter.length);
    }

    private boolean endsWith(char first, char second) {
        return recent[end - 2] == first && recent[end - 1] == second;
    }

    private void enter(State next) {
        state = next;
        bytesInState = 0;
        text.reset();
    }

    private void onBoundary() {
        // The line end that closes a part's headers cannot also be the delimiter's.
        boolean expected = state == State.PREAMBLE || (state == State.CONTENT && bytesInState >= delimiter.length);
        if (!expected || !endsWithDelimiterFrom(0)) {
            throw malformed();
        }
        if (path != null) {
            // Tomcat takes the body's charset, and Express the part's.
            Charset declared = headers.charset().equals(StandardCharsets.UTF_8) ? charset : headers.charset();
            reading.put(path, Arrays.copyOf(text.toByteArray(), (int) bytesInState - delimiter.length), declared);
        }
        enter(State.AFTER_BOUNDARY);
    }

    private void onByteAfterBoundary() {
        if (bytesInState < LINE_END) {
            return;
        }
        if (endsWith('-', '-')) {
            enter(State.EPILOGUE);
        } else if (endsWith('\r', '\n')) {
            headers = new PartHeaders();
            enter(State.HEADERS);
        } else {
            throw malformed();
        }
    }

    private void onHeaderByte(byte b) {
        if (bytesInState > LONGEST_HEADERS || (b == '\n' && !endsWith('\r', '\n'))) {
            throw malformed();
        }
        text.write(b);
        if (b == '\n' && text.size() == LINE_END) {
            beginContent();
        } else if (b == '\n') {
            headers.add(new String(text.toByteArray(), 0, text.size() - LINE_END, StandardCharsets.UTF_8));
            text.reset();
        }
    }

    private void beginContent() {
        path = names.pathOf(headers.name());
        if (path != null && !headers.isPlainValue()) {
            throw BodyRefusedException.notOneValue();
        }
        enter(State.CONTENT);
    }

    private void onContent(byte b) {
        if (path != null) {
            text.write(b);
            if (text.size() >= SelectedFields.LONGEST_VALUE + delimiter.length) {
                throw SelectedFields.valueTooLong();
            }
        }
    }

    @Override
    public void finish() {
        if (state != State.EPILOGUE) {
            throw malformed();
        }
    }
}
