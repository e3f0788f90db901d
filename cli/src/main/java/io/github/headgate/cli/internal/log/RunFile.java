package io.github.headgate.cli.internal.log;

import io.github.headgate.cli.internal.format.LogEntry;
import io.github.headgate.cli.internal.io.UnusableInputException;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The runs of a sort, one after another in a temporary file that only its owner may read. It is gone once it is closed. */
final class RunFile implements AutoCloseable {

    private static final int READ_BUFFER = 4 * 1024;

    /** Before the text of each entry stand its length, the time and the status. */
    private static final int HEAD = Integer.BYTES + Long.BYTES + Integer.BYTES;

    /** The fields of an entry that come before its headers. No field holds a line end. */
    private static final int FIELDS = 5;

    private final FileChannel channel;
    private final List<Cursor> cursors = new ArrayList<>();

    RunFile() {
        try {
            channel = FileChannel.open(
                    Files.createTempFile("headgate-", ".sort"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException failure) {
            throw unusable(failure);
        }
    }

    private static UnusableInputException unusable(IOException failure) {
        return UnusableInputException.of(
                "A long log is sorted in " + System.getProperty("java.io.tmpdir") + ", which -Djava.io.tmpdir changes",
                failure);
    }

    void write(List<LogEntry> run) {
        try {
            long start = channel.position();
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
            for (LogEntry entry : run) {
                out.write(encode(entry));
            }
            out.flush();
            cursors.add(new Cursor(start, run.size()));
        } catch (IOException failure) {
            throw unusable(failure);
        }
    }

    private static byte[] encode(LogEntry entry) {
        StringBuilder joined = new StringBuilder(
                        entry.length() + FIELDS + entry.headers().size())
                .append(entry.address())
                .append('\n')
                .append(entry.user())
                .append('\n')
                .append(entry.method())
                .append('\n')
                .append(entry.target())
                .append('\n')
                .append(entry.host());
        entry.headers().forEach(header -> joined.append('\n').append(header));
        byte[] text = joined.toString().getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(HEAD + text.length)
                .putInt(text.length)
                .putLong(entry.time())
                .putInt(entry.status())
                .put(text)
                .array();
    }

    List<Cursor> cursors() {
        return cursors;
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException failure) {
            throw unusable(failure);
        }
    }

    /** Reads one run. */
    final class Cursor {

        private final long start;
        private long position;
        private int left;
        private ByteBuffer buffer = ByteBuffer.allocate(0);
        private @Nullable LogEntry entry;

        private Cursor(long start, int entries) {
            this.start = start;
            this.position = start;
            this.left = entries;
        }

        /** Earlier runs start earlier. */
        long start() {
            return start;
        }

        LogEntry entry() {
            return Objects.requireNonNull(entry);
        }

        /** False at the end of the run. */
        boolean advance() {
            if (left-- == 0) {
                return false;
            }
            require(HEAD);
            byte[] text = new byte[buffer.getInt()];
            long time = buffer.getLong();
            int status = buffer.getInt();
            require(text.length);
            buffer.get(text);
            String[] fields = new String(text, StandardCharsets.UTF_8).split("\n", -1);
            entry = new LogEntry(
                    time,
                    fields[0],
                    fields[1],
                    fields[2],
                    fields[3],
                    fields[4],
                    status,
                    List.of(Arrays.copyOfRange(fields, FIELDS, fields.length)));
            return true;
        }

        private void require(int bytes) {
            if (buffer.remaining() >= bytes) {
                return;
            }
            buffer = ByteBuffer.allocate(Math.max(bytes, READ_BUFFER)).put(buffer);
            try {
                while (buffer.position() < bytes) {
                    int read = channel.read(buffer, position);
                    if (read < 0) {
                        throw new EOFException();
                    }
                    position += read;
                }
            } catch (IOException failure) {
                throw unusable(failure);
            }
            buffer.flip();
        }
    }
}
