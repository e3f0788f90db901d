package io.github.headgate.internal.body;

import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Undoes a {@code Content-Encoding} as the bytes arrive, and passes them on in pieces. It must be closed. */
public final class ContentDecoder implements AutoCloseable {

    /** Deflate expands at most a thousand times, so this bounds what is decoded at once to 256 KiB. */
    private static final int COMPRESSED_PIECE = 256;

    private static final Map<String, ZlibWrapper> COMPRESSIONS =
            Map.of("gzip", ZlibWrapper.GZIP, "x-gzip", ZlibWrapper.GZIP, "deflate", ZlibWrapper.ZLIB_OR_NONE);

    /** The array is valid only during the call. */
    @FunctionalInterface
    public interface Sink {
        void accept(byte[] bytes, int from, int to);
    }

    private final Sink sink;
    private final @Nullable EmbeddedChannel inflater;
    private final byte[] piece = new byte[2048];

    /** The coding must be one that it {@link #reads}. */
    public ContentDecoder(String coding, Sink sink) {
        ZlibWrapper format = COMPRESSIONS.get(normal(coding));
        this.sink = sink;
        this.inflater = format == null ? null : new EmbeddedChannel(new JdkZlibDecoder(format, true, 0));
    }

    /** {@code coding} is empty for none. */
    public static boolean reads(String coding) {
        return normal(coding).isEmpty() || normal(coding).equals("identity") || inflates(coding);
    }

    static boolean isZstd(String coding) {
        return normal(coding).equals("zstd");
    }

    static boolean inflates(String coding) {
        return COMPRESSIONS.containsKey(normal(coding));
    }

    private static String normal(String coding) {
        return coding.strip().toLowerCase(Locale.ROOT);
    }

    /** Leaves the buffer as it is. Throws a {@link DecoderException} if the bytes are not of the coding. */
    public void feed(ByteBuf bytes) {
        if (inflater == null) {
            passOn(bytes);
            return;
        }
        for (int at = bytes.readerIndex(); at < bytes.writerIndex(); at += COMPRESSED_PIECE) {
            // A copy, because the decoder may keep its input and append to it.
            inflater.writeInbound(bytes.copy(at, Math.min(COMPRESSED_PIECE, bytes.writerIndex() - at)));
            for (ByteBuf decoded = inflater.readInbound(); decoded != null; decoded = inflater.readInbound()) {
                try {
                    passOn(decoded);
                } finally {
                    decoded.release();
                }
            }
        }
    }

    private void passOn(ByteBuf bytes) {
        for (int at = bytes.readerIndex(); at < bytes.writerIndex(); at += piece.length) {
            int length = Math.min(piece.length, bytes.writerIndex() - at);
            bytes.getBytes(at, piece, 0, length);
            sink.accept(piece, 0, length);
        }
    }

    @Override
    public void close() {
        try {
            if (inflater != null) {
                inflater.finishAndReleaseAll();
            }
        } catch (DecoderException rest) {
            // What was left over is of no interest, and has been released.
        }
    }
}
