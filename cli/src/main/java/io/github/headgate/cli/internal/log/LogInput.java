package io.github.headgate.cli.internal.log;

import static io.github.headgate.cli.internal.format.LineParser.LONGEST_LINE;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.Objects;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of one file or stream, which may be gzipped. A line may end in LF, CRLF or CR. */
final class LogInput implements Closeable {

    private final Reader reader;
    private final @Nullable JsonObjects json;
    private final char[] buffer = new char[2 * LONGEST_LINE];
    private int start;
    private int end;
    private boolean afterCarriageReturn;

    LogInput(InputStream source) throws IOException {
        InputStream bytes = new BufferedInputStream(source, 1 << 16);
        bytes.mark(2);
        byte[] signature = bytes.readNBytes(2);
        bytes.reset();
        BOMInputStream text = BOMInputStream.builder()
                .setInputStream(
                        GzipCompressorInputStream.matches(signature, signature.length)
                                // The JDK's own stream may stop between the parts of a joined file that comes through a
                                // pipe.
                                ? GzipCompressorInputStream.builder()
                                        .setInputStream(bytes)
                                        .setDecompressConcatenated(true)
                                        .get()
                                : bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        reader = new BufferedReader(
                new InputStreamReader(text, Objects.requireNonNullElse(text.getBOMCharsetName(), "UTF-8")));
        json = JsonObjects.beginAt(reader) ? new JsonObjects(reader) : null;
    }

    /** Null at the end. Of a line over the limit it gives only the start, which is one character over. */
    @Nullable
    String readLine() throws IOException {
        if (json != null) {
            return json.next();
        }
        if (afterCarriageReturn && (start < end || fill()) && buffer[start] == '\n') {
            start++;
        }
        afterCarriageReturn = false;
        int length = 0;
        do {
            for (int i = start + length; i < end; i++) {
                if (buffer[i] == '\n' || buffer[i] == '\r') {
                    afterCarriageReturn = buffer[i] == '\r';
                    return take(i - start, i + 1);
                }
            }
            length = Math.min(end - start, LONGEST_LINE + 1);
            end = start + length;
        } while (fill());
        return length == 0 ? null : take(length, end);
    }

    private String take(int length, int next) {
        String line = new String(buffer, start, Math.min(length, LONGEST_LINE + 1));
        start = next;
        return line;
    }

    /** False at the end of the input. */
    private boolean fill() throws IOException {
        if (start > 0) {
            System.arraycopy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
        }
        int read = reader.read(buffer, end, buffer.length - end);
        end += Math.max(0, read);
        return read >= 0;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
