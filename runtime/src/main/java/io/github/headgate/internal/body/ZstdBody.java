package io.github.headgate.internal.body;

import io.airlift.compress.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A request's body in zstd. The decoder pulls its input, so the body is collected first. */
final class ZstdBody {
    /** The decoder's own tables and buffers. */
    private static final int BYTES_A_DECODER = 512 << 10;

    /** It keeps what it has decoded, up to twice the largest window that HTTP allows (RFC 9659). */
    private static final int MOST_KEPT = 16 << 20;

    private final BodyMemory.Lease memory;
    private final List<InputStream> chunks = new ArrayList<>();

    ZstdBody(BodyMemory.Lease memory) {
        this.memory = memory;
    }

    void add(byte[] chunk) {
        memory.add((long) chunk.length + KeptBody.BYTES_A_CHUNK);
        chunks.add(new ByteArrayInputStream(chunk));
    }

    void decodeTo(ContentDecoder.Sink sink) {
        memory.add(BYTES_A_DECODER);
        InputStream decoder = new ZstdInputStream(new SequenceInputStream(Collections.enumeration(chunks)));
        byte[] piece = new byte[8192];
        long kept = 0;
        for (int length = read(decoder, piece); length >= 0; length = read(decoder, piece)) {
            memory.add(kept < MOST_KEPT ? length : 0);
            kept += length;
            sink.accept(piece, 0, length);
        }
    }

    private static int read(InputStream decoder, byte[] piece) {
        try {
            return decoder.read(piece);
        } catch (IOException | RuntimeException malformed) {
            throw BodyScan.notInItsCoding();
        }
    }

    void clear() {
        chunks.clear();
    }
}
