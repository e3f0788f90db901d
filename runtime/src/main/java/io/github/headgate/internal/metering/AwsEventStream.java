package io.github.headgate.internal.metering;

import io.github.headgate.internal.json.JsonScanner;
import java.nio.ByteBuffer;

/**
 * Finds the payloads in AWS's binary event stream, as Bedrock sends it. A message has its length, that of its headers and a
 * checksum, of four bytes each; then the headers, the payload, and another checksum.
 */
final class AwsEventStream {

    private static final int PRELUDE = 12;
    private static final int CHECKSUM = 4;

    private final JsonScanner payload;
    private final Runnable onMessageEnd;
    private final ByteBuffer prelude = ByteBuffer.allocate(PRELUDE);

    /** The bytes of the present message that have passed. */
    private long offset;

    AwsEventStream(JsonScanner payload, Runnable onMessageEnd) {
        this.payload = payload;
        this.onMessageEnd = onMessageEnd;
    }

    /** Takes some of the bytes, and gives the position of the first that is left. */
    int feed(byte[] bytes, int from, int to) {
        if (offset < PRELUDE) {
            prelude.put((int) offset++, bytes[from]);
            return from + 1;
        }
        long length = Math.max(PRELUDE + CHECKSUM, Integer.toUnsignedLong(prelude.getInt(0)));
        long payloadEnd = length - CHECKSUM;
        long payloadStart = Math.min(payloadEnd, PRELUDE + Integer.toUnsignedLong(prelude.getInt(4)));
        long partEnd = offset < payloadStart ? payloadStart : offset < payloadEnd ? payloadEnd : length;
        int end = (int) Math.min(to, from + partEnd - offset);
        if (offset >= payloadStart && offset < payloadEnd) {
            payload.feed(bytes, from, end);
        }
        offset += end - from;
        if (offset == length) {
            offset = 0;
            onMessageEnd.run();
        }
        return end;
    }
}
