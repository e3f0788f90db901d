package io.github.headgate.internal.upstream;

import io.github.headgate.internal.exchange.UpstreamAnswer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Keeps the chunk that has only the usage from a client that did not ask for it, since some fail on its empty choices. */
public final class UsageChunkFilter {

    /** An event that has grown past this is no such chunk, and goes on as it comes. */
    private static final int LONGEST_HELD = 16 << 10;

    private static final String USAGE_NAME = "\"usage\"";

    /** Neither can match inside a JSON string, where quotes are escaped. */
    private static final Pattern USAGE = Pattern.compile(USAGE_NAME + "\\s*:\\s*\\{");

    private static final Pattern CHOICE = Pattern.compile("\"choices\"\\s*:\\s*\\[\\s*\\{");

    /** The start of an event, with one character for each byte. */
    private String held = "";

    private boolean inLongEvent;

    public static boolean canFilter(UpstreamAnswer answer) {
        return answer.headers().get(HttpHeaders.CONTENT_TYPE, "").startsWith(MediaType.TEXT_EVENT_STREAM_VALUE)
                && !answer.headers().contains(HttpHeaders.CONTENT_ENCODING);
    }

    public static Flux<ByteBuf> filter(Flux<ByteBuf> body) {
        UsageChunkFilter filter = new UsageChunkFilter();
        return body.map(filter::pass)
                .concatWith(Mono.fromSupplier(filter::rest))
                .filter(ByteBuf::isReadable);
    }

    /** What is still to go on once the stream has ended. */
    public ByteBuf rest() {
        return bytesOf(isUsageAlone(held) ? "" : held);
    }

    private static ByteBuf bytesOf(String text) {
        return Unpooled.wrappedBuffer(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    /** What goes on now, which may be nothing. */
    public ByteBuf pass(ByteBuf bytes) {
        String text = bytes.toString(StandardCharsets.ISO_8859_1);
        // Nearly every chunk is whole events with no usage, and goes on as it is.
        return held.isEmpty() && text.endsWith("\n\n") && !hasUsage(text) ? bytes : bytesOf(pass(text));
    }

    /** It runs for every chunk, so the pattern is tried only where the name stands. */
    private static boolean hasUsage(String text) {
        for (int at = text.indexOf(USAGE_NAME); at >= 0; at = text.indexOf(USAGE_NAME, at + 1)) {
            if (!text.startsWith(":null", at + USAGE_NAME.length())
                    && USAGE.matcher(text).region(at, text.length()).lookingAt()) {
                return true;
            }
        }
        return false;
    }

    private String pass(String more) {
        String text = held + more;
        StringBuilder passed = new StringBuilder(text.length());
        int start = 0;
        for (int end = endOfEvent(text, 0); end >= 0; end = endOfEvent(text, start)) {
            String event = text.substring(start, end);
            passed.append(isUsageAlone(event) ? "" : event);
            inLongEvent = false;
            start = end;
        }
        // The last two characters may begin the event's end.
        int heldFrom = text.length() - start > LONGEST_HELD ? text.length() - 2 : start;
        inLongEvent |= heldFrom > start;
        held = text.substring(heldFrom);
        return passed.append(text, start, heldFrom).toString();
    }

    /** Behind the next empty line, or -1. */
    private static int endOfEvent(String text, int from) {
        for (int at = text.indexOf('\n', from); at >= 0; at = text.indexOf('\n', at + 1)) {
            int next = text.startsWith("\r", at + 1) ? at + 2 : at + 1;
            if (text.startsWith("\n", next)) {
                return next + 1;
            }
        }
        return -1;
    }

    private boolean isUsageAlone(String event) {
        return !inLongEvent && hasUsage(event) && !CHOICE.matcher(event).find();
    }
}
