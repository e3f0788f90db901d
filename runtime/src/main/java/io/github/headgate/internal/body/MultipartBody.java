package io.github.headgate.internal.body;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import org.springframework.http.MediaType;

/**
 * Reads {@code multipart/form-data}. Spring's reader fails on some ways of cutting a body into chunks, and logs an error for each
 * malformed one.
 */
final class MultipartBody implements FormScanner {

    private static final int LONGEST_HEADERS = 8192;

    private enum State {
        CONTENT,
        AFTER_BOUNDARY,
        HEADERS,
        END
    }

    private final SelectedFields fields;

    /** Without its carriage return, which some servers do not require. */
    private final byte[] delimiter;

    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private final Map<String, String> headers = new HashMap<>();
    private State state = State.CONTENT;
    private int matched = 1; // The first boundary needs no line end before it.
    private int headerBytes;
    private @Nullable String path;

    MultipartBody(SelectedFields fields, MediaType type) {
        String boundary = type.getParameter("boundary");
        if (boundary == null) {
            throw malformed();
        }
        this.fields = fields;
        this.delimiter = ("\n--" + boundary.replace("\"", "")).getBytes(StandardCharsets.UTF_8);
    }

    private static BodyRefusedException malformed() {
        return BodyRefusedException.bad("is not a well-formed multipart form");
    }

    @Override
    public void feed(byte[] bytes, int from, int to) {
        for (int i = from; i < to && state != State.END; i++) {
            if (state == State.CONTENT) {
                onContent(bytes[i]);
            } else if (++headerBytes > LONGEST_HEADERS) {
                throw malformed();
            } else if (bytes[i] == '\n') {
                onLine(takeText().strip());
            } else {
                text.write(bytes[i]);
            }
        }
    }

    private void onContent(byte b) {
        if (path != null) {
            text.write(b);
            if (text.size() > SelectedFields.LONGEST_VALUE + delimiter.length + 1) {
                throw SelectedFields.valueTooLong();
            }
        }
        matched = b == delimiter[matched] ? matched + 1 : (b == '\n' ? 1 : 0);
        if (matched == delimiter.length) {
            String content = takeText();
            if (path != null) {
                String value = content.substring(0, Math.max(0, content.lastIndexOf('\n')));
                fields.put(path, value.endsWith("\r") ? value.substring(0, value.length() - 1) : value);
            }
            state = State.AFTER_BOUNDARY;
            headerBytes = 0;
        }
    }

    private void onLine(String line) {
        if (state == State.AFTER_BOUNDARY) {
            if (!line.isEmpty() && !line.equals("--")) {
                throw malformed();
            }
            state = line.isEmpty() ? State.HEADERS : State.END;
            headers.clear();
        } else if (line.isEmpty()) {
            beginContent();
        } else {
            String[] header = line.split(":", 2);
            if (header.length < 2 || headers.put(header[0].strip().toLowerCase(Locale.ROOT), header[1]) != null) {
                throw malformed();
            }
        }
    }

    private void beginContent() {
        ContentDisposition part;
        try {
            part = ContentDisposition.parse(headers.getOrDefault("content-disposition", ""));
        } catch (IllegalArgumentException unreadable) {
            throw malformed();
        }
        if (part.getName() == null) {
            throw malformed();
        }
        path = fields.pathOfFormName(part.getName());
        if (path != null
                && (part.getFilename() != null
                        || headers.getOrDefault("content-transfer-encoding", "").matches("(?i).*(quoted|base64).*"))) {
            throw BodyRefusedException.notOneValue();
        }
        state = State.CONTENT;
        matched = 1;
    }

    private String takeText() {
        String taken = text.toString(StandardCharsets.UTF_8);
        text.reset();
        return taken;
    }

    @Override
    public void finish() {
        if (state != State.END
                && !(state == State.AFTER_BOUNDARY && takeText().strip().equals("--"))) {
            throw malformed();
        }
    }
}
