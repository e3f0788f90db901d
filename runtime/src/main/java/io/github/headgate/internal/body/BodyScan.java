package io.github.headgate.internal.body;

import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.charge.Prompt;
import io.github.headgate.internal.body.BodyType.Format;
import io.github.headgate.internal.json.JsonScanner;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderException;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a request's body, which reads it in each format that an upstream may take it for. It takes memory from
 * its lease before it uses any. Every method may throw a {@link BodyRefusedException}.
 */
final class BodyScan implements AutoCloseable {

    /** About what a request takes while its body arrives, with its connection, before any byte has come. */
    static final int BYTES_AN_UPLOAD = 32 << 10;

    /** Most of it is zlib's window, outside the heap. */
    private static final int BYTES_AN_INFLATER = 48 << 10;

    /** The buffers for a name, a value or a header grow with the first bytes, to at most four times as many as these. */
    private static final int MOST_BUFFERED = 16 << 10;

    /** Text compresses a few times. A body that expands much further would only keep a processor busy. */
    private static final int LARGEST_EXPANSION = 100;

    private static final long FREE_EXPANSION = 4 << 20;
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    /** No form begins so, but JSON may for some server: as a list, with a comment, or in UTF-16. */
    private static final String OTHER_STARTS_OF_JSON = "[/#\0\u00fe\u00ff";

    private final BodyType type;
    private final Charset charset;
    private final SelectedFields fields;

    /** With a field to select by, a body of unknown format is refused too. */
    private final boolean strict;

    private final long largest;
    private final BodyMemory.Lease memory;
    private final ContentDecoder decoder;
    private final @Nullable ZstdBody zstd;
    private final List<FormScanner> forms;
    private @Nullable JsonBody json;
    private boolean sniffed;
    private long received;
    private long decoded;
    private long buffered;

    /** Closing it closes the lease. */
    BodyScan(BodyType type, SelectedFields fields, long largest, BodyMemory.Lease memory) {
        this.type = type;
        this.charset = type.charset();
        this.fields = fields;
        this.strict = !fields.paths().isEmpty();
        this.largest = largest;
        this.memory = memory;
        zstd = ContentDecoder.isZstd(type.coding()) ? new ZstdBody(memory) : null;
        if (zstd == null && !ContentDecoder.reads(type.coding())) {
            throw BodyType.unreadable();
        }
        forms = strict ? formReadings() : List.of();
        memory.add(BYTES_AN_UPLOAD + (type.isCompressed() ? BYTES_AN_INFLATER : 0));
        decoder = new ContentDecoder(type.coding(), this::onDecoded);
    }

    private List<FormScanner> formReadings() {
        if (!type.mayBeUrlEncoded() && type.format() != Format.MULTIPART) {
            return List.of();
        }
        if (type.isCompressed()) {
            // Express inflates it, but Tomcat looks for fields in the compressed bytes.
            throw BodyRefusedException.bad("is compressed, so it needs the Content-Type of JSON");
        }
        return type.format() == Format.MULTIPART
                ? List.of(new MultipartBody(fields, type))
                : FormBody.readings(fields, charset);
    }

    synchronized void feed(byte[] chunk) {
        // A server that ignores the Content-Encoding would read other JSON than one that inflates it.
        if (received == 0 && chunk.length > 0 && type.isCompressed() && mayBeginJson(chunk[0])) {
            throw notInItsCoding();
        }
        received += chunk.length;
        reserveBuffers(received);
        if (zstd != null) {
            zstd.add(chunk);
            return;
        }
        try {
            decoder.feed(Unpooled.wrappedBuffer(chunk));
        } catch (DecoderException notOfItsCoding) {
            throw notInItsCoding();
        }
    }

    private static boolean mayBeginJson(byte first) {
        return first == '{' || first == '[' || JsonScanner.isSpace(first);
    }

    static BodyRefusedException notInItsCoding() {
        return BodyRefusedException.bad("is not in its Content-Encoding");
    }

    private void reserveBuffers(long bytesSoFar) {
        long more = Math.min(bytesSoFar, MOST_BUFFERED) - buffered;
        if (more > 0) {
            memory.add(4 * more);
            buffered += more;
        }
    }

    private void onDecoded(byte[] bytes, int from, int to) {
        int start = sniffed ? from : sniff(bytes, from, to);
        decoded += to - from;
        long most = Math.min(largest, FREE_EXPANSION + LARGEST_EXPANSION * received);
        if (decoded > most) {
            throw most == largest
                    ? BodyRefusedException.tooLarge(largest)
                    : new BodyRefusedException(
                            Reason.BODY_TOO_LARGE, "expands more than " + LARGEST_EXPANSION + " times");
        }
        reserveBuffers(decoded);
        for (FormScanner form : forms) {
            form.feed(bytes, from, to);
        }
        if (json != null) {
            json.feed(bytes, start, to);
        }
    }

    /**
     * Many servers read JSON whatever the Content-Type says, as when curl calls it a form. Gives the position of the
     * first byte that tells, or else {@code to}.
     */
    private int sniff(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            long position = decoded + at - from;
            byte b = bytes[at];
            if (!JsonScanner.isSpace(b)
                    && !(position < BYTE_ORDER_MARK.length && b == BYTE_ORDER_MARK[(int) position])) {
                sniffed = true;
                boolean isJson = type.format() == Format.JSON
                        || b == '{'
                        || (strict && (type.format() == Format.OTHER || OTHER_STARTS_OF_JSON.indexOf(b & 0xff) >= 0));
                json = isJson ? new JsonBody(fields, charset, memory) : null;
                return at;
            }
        }
        return to;
    }

    synchronized Prompt finish() {
        if (zstd != null && received > 0) {
            zstd.decodeTo(this::onDecoded);
        }
        if (decoded > 0) {
            forms.forEach(FormScanner::finish);
        }
        if (json != null) {
            return json.finish();
        }
        return decoded == 0 ? Prompt.NONE : Prompt.UNKNOWN;
    }

    @Override
    public synchronized void close() {
        json = null; // Its memory is no longer counted, and the server may hold on to the body's reader.
        if (zstd != null) {
            zstd.clear();
        }
        memory.close();
        decoder.close();
    }
}
