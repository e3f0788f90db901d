package io.github.headgate.internal.body;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.internal.json.JsonScanner;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/** One pass over a request's body, which finds its format and reads it. Every method may throw a {@link BodyRefusedException}. */
final class BodyScan implements AutoCloseable {

    /** Text compresses a few times. A body that expands much further would only keep an event loop busy. */
    private static final int LARGEST_EXPANSION = 100;

    private static final long FREE_EXPANSION = 4 << 20;
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
    private static final Set<Charset> LIKE_UTF_8 =
            Set.of(StandardCharsets.UTF_8, StandardCharsets.US_ASCII, StandardCharsets.ISO_8859_1);

    enum Format {
        JSON,
        FORM,
        MULTIPART,
        OTHER
    }

    private final Format format;
    private final SelectedFields fields;

    /** With a field to select by, a body of unknown format is refused too. */
    private final boolean strict;

    private final long largest;
    private final ContentDecoder decoder;
    private final @Nullable FormScanner form;
    private @Nullable JsonBody json;
    private boolean sniffed;
    private long received;
    private long decoded;

    BodyScan(HttpHeaders headers, SelectedFields fields, long largest) {
        this.fields = fields;
        this.strict = !fields.paths().isEmpty();
        this.largest = largest;
        MediaType type = typeOf(headers);
        format = formatOf(type);
        Charset charset = Objects.requireNonNullElse(type.getCharset(), StandardCharsets.UTF_8);
        String coding = String.join(",", headers.getValuesAsList(HttpHeaders.CONTENT_ENCODING));
        if (!LIKE_UTF_8.contains(charset) || !ContentDecoder.reads(coding)) {
            throw BodyRefusedException.bad(
                    "has a charset or a Content-Encoding that cannot be read; use UTF-8, and gzip or none");
        }
        form = switch (format) {
            case FORM -> strict ? new FormBody(fields, charset) : null;
            case MULTIPART -> new MultipartBody(fields, type);
            case JSON, OTHER -> null;
        };
        decoder = new ContentDecoder(coding, this::onDecoded);
    }

    static MediaType typeOf(HttpHeaders headers) {
        try {
            if (headers.getValuesAsList(HttpHeaders.CONTENT_TYPE).stream()
                            .distinct()
                            .count()
                    <= 1) {
                return Objects.requireNonNullElse(headers.getContentType(), MediaType.APPLICATION_OCTET_STREAM);
            }
        } catch (IllegalArgumentException malformed) {
            // Refused below, like two that differ.
        }
        throw BodyRefusedException.bad("has a malformed Content-Type");
    }

    static Format formatOf(MediaType type) {
        if (type.getSubtype().equals("json") || "json".equals(type.getSubtypeSuffix())) {
            return Format.JSON;
        } else if (type.equalsTypeAndSubtype(MediaType.APPLICATION_FORM_URLENCODED)) {
            return Format.FORM;
        }
        return type.equalsTypeAndSubtype(MediaType.MULTIPART_FORM_DATA) ? Format.MULTIPART : Format.OTHER;
    }

    synchronized void feed(byte[] chunk) {
        received += chunk.length;
        try {
            decoder.feed(Unpooled.wrappedBuffer(chunk));
        } catch (DecoderException notOfItsCoding) {
            throw BodyRefusedException.bad("is not in its Content-Encoding");
        }
    }

    private void onDecoded(byte[] bytes, int from, int to) {
        int start = from;
        // Many servers read JSON whatever the Content-Type says, as when curl calls it a form.
        while (!sniffed && start < to) {
            long position = decoded + start - from;
            if (JsonScanner.isSpace(bytes[start])
                    || (position < BYTE_ORDER_MARK.length && bytes[start] == BYTE_ORDER_MARK[(int) position])) {
                start++;
            } else {
                sniffed = true;
                boolean mustBeJson = format == Format.JSON || (format == Format.OTHER && strict);
                json = mustBeJson || bytes[start] == '{' ? new JsonBody(fields) : null;
            }
        }
        decoded += to - from;
        long most = Math.min(largest, FREE_EXPANSION + LARGEST_EXPANSION * received);
        if (decoded > most) {
            throw most == largest
                    ? BodyRefusedException.tooLarge(largest)
                    : new BodyRefusedException(
                            Reason.BODY_TOO_LARGE, "expands more than " + LARGEST_EXPANSION + " times");
        }
        if (form != null) {
            form.feed(bytes, from, to);
        }
        if (json != null) {
            json.feed(bytes, start, to);
        }
    }

    /** What it needs besides the body itself. */
    long memory() {
        return json == null ? 0 : json.memory();
    }

    Prompt finish() {
        if (form != null && decoded > 0) {
            form.finish();
        }
        if (json != null) {
            return json.finish();
        }
        return decoded == 0 ? Prompt.NONE : Prompt.UNKNOWN;
    }

    @Override
    public synchronized void close() {
        decoder.close();
    }
}
