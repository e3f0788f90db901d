package io.github.headgate.internal.upstream;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClientResponse;

/** Keeps the chunk that has only the usage from a client that did not ask for it, since some fail on its empty choices. */
final class UsageChunkFilter {

    /** An event that has grown past this is no such chunk, and goes on as it comes. */
    private static final int LONGEST_HELD = 16 << 10;

    private static final Pattern EVENT_END = Pattern.compile("\n\r?\n");

    /** Neither can match inside a JSON string, where quotes are escaped. */
    private static final Pattern USAGE = Pattern.compile("\"usage\"\\s*:\\s*\\{");

    private static final Pattern CHOICE = Pattern.compile("\"choices\"\\s*:\\s*\\[\\s*\\{");

    /** The start of an event, with one character for each byte. */
    private String held = "";

    private boolean inLongEvent;

    private UsageChunkFilter() {}

    static void apply(ServerWebExchange exchange, HttpClientResponse response) {
        if (response.responseHeaders().get(HttpHeaders.CONTENT_TYPE, "").startsWith(MediaType.TEXT_EVENT_STREAM_VALUE)
                && !response.responseHeaders().contains(HttpHeaders.CONTENT_ENCODING)) {
            Connection connection = exchange.getRequiredAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR);
            exchange.getAttributes()
                    .put(
                            ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR,
                            new ObservedConnection(connection, UsageChunkFilter::filter, Runnable::run));
            exchange.getResponse().getHeaders().remove(HttpHeaders.CONTENT_LENGTH);
        }
    }

    static Flux<ByteBuf> filter(Flux<ByteBuf> body) {
        UsageChunkFilter filter = new UsageChunkFilter();
        return body.map(bytes -> filter.pass(bytes.toString(StandardCharsets.ISO_8859_1)))
                .concatWith(Mono.fromSupplier(() -> filter.isUsageAlone(filter.held) ? "" : filter.held))
                .filter(text -> !text.isEmpty())
                .map(text -> Unpooled.wrappedBuffer(text.getBytes(StandardCharsets.ISO_8859_1)));
    }

    private String pass(String more) {
        String text = held + more;
        StringBuilder passed = new StringBuilder(text.length());
        int start = 0;
        for (Matcher end = EVENT_END.matcher(text); end.find(); start = end.end()) {
            String event = text.substring(start, end.end());
            passed.append(isUsageAlone(event) ? "" : event);
            inLongEvent = false;
        }
        // The last two characters may begin the event's end.
        int heldFrom = text.length() - start > LONGEST_HELD ? text.length() - 2 : start;
        inLongEvent |= heldFrom > start;
        held = text.substring(heldFrom);
        return passed.append(text, start, heldFrom).toString();
    }

    private boolean isUsageAlone(String event) {
        return !inLongEvent
                && USAGE.matcher(event).find()
                && !CHOICE.matcher(event).find();
    }
}
