package io.github.headgate.internal.upstream;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.body.ContentDecoder;
import io.github.headgate.internal.metering.UsageOption;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.util.UriUtils;

/**
 * Changes a request to a model so that its answer has a usage that can be read. OpenAI's API leaves that out of a chat
 * stream by default. An upstream that refuses to be asked gets the request again as it came. Safe for any thread.
 */
public final class UsageRequests {

    private static final Set<Integer> REFUSALS = Set.of(400, 422);
    private static final String FIELD_MASK = "X-Goog-FieldMask";
    private static final Pattern GOOGLE_PATH = Pattern.compile(":(streamG|g)enerateContent|/interactions");

    /** In the name of a header or a parameter, or in the scheme of {@code Authorization}. */
    private static final Pattern SIGNED =
            Pattern.compile("signature|digest|hmac|content-(md5|sha256)", Pattern.CASE_INSENSITIVE);

    /** The URLs and models that have refused the option, and served the request without it. */
    private final Cache<List<String>, Boolean> refusing;

    public UsageRequests(Ticker ticker) {
        refusing = Caffeine.newBuilder()
                .maximumSize(1000)
                .expireAfterWrite(Duration.ofMinutes(10))
                .ticker(ticker::read)
                .build();
    }

    /** Otherwise a client could hide its usage, by asking Google's APIs for some fields alone. */
    public static URI readable(URI url) {
        // Other APIs mean something else by these parameters.
        if (url.getRawQuery() == null || !GOOGLE_PATH.matcher(url.getPath()).find()) {
            return url;
        }
        String query = Stream.of(url.getRawQuery().split("&", -1))
                .filter(pair -> !UriUtils.decode(pair, StandardCharsets.UTF_8).matches("(?s)\\$?fields=.*"))
                .collect(Collectors.joining("&"));
        return URI.create(url.toString().split("\\?", 2)[0] + "?" + query);
    }

    /** The same for the headers, in which it could also ask for Brotli. Null if they need no change. */
    public static @Nullable Consumer<HttpHeaders> readable(HttpHeaders sent) {
        List<String> asked = sent.getValuesAsList(HttpHeaders.ACCEPT_ENCODING);
        List<String> readable = asked.stream()
                .filter(item -> ContentDecoder.reads(item.split(";", -1)[0]))
                .toList();
        if (readable.size() == asked.size() && sent.getFirst(FIELD_MASK) == null) {
            return null;
        }
        return headers -> {
            headers.set(HttpHeaders.ACCEPT_ENCODING, readable.isEmpty() ? "identity" : String.join(", ", readable));
            headers.put(FIELD_MASK, List.of());
        };
    }

    /** True only for a request whose body has been read, and so is of a bounded size. */
    public static boolean mayAsk(Ticket ticket, URI url, HttpHeaders headers) {
        String scheme = Objects.requireNonNullElse(headers.getFirst(HttpHeaders.AUTHORIZATION), "")
                .split(" ", 2)[0];
        return ticket.request().prompt().hasText()
                && url.getPath().endsWith("/completions")
                && headers.getFirst(HttpHeaders.CONTENT_ENCODING) == null
                && Stream.concat(
                                headers.toSingleValueMap().keySet().stream(),
                                Stream.of(scheme, String.valueOf(url.getRawQuery())))
                        .noneMatch(text -> SIGNED.matcher(text).find());
    }

    /** Null if the body needs no edit, or this upstream is known to refuse one. It takes time in proportion to the body. */
    public @Nullable Asking ask(URI url, List<byte[]> chunks) {
        UsageOption.Edit edit = UsageOption.editOf(chunks);
        if (edit == null) {
            return null;
        }
        // Azure names the model in the path.
        List<String> key = List.of(url.getRawAuthority() + url.getRawPath(), edit.model());
        if (refusing.getIfPresent(key) != null) {
            return null;
        }
        ByteBuf body = Unpooled.wrappedBuffer(chunks.toArray(byte[][]::new));
        int rest = edit.offset() + edit.length();
        return new Asking(
                key,
                Unpooled.wrappedUnmodifiableBuffer(
                        body.slice(0, edit.offset()),
                        Unpooled.wrappedBuffer(edit.text().getBytes(StandardCharsets.US_ASCII)),
                        body.slice(rest, body.readableBytes() - rest)));
    }

    /** One request that asks for its usage. */
    public final class Asking {

        public final ByteBuf body;
        private final List<String> key;

        private Asking(List<String> key, ByteBuf body) {
            this.key = key;
            this.body = body;
        }

        public void setHeaders(HttpHeaders headers) {
            headers.put(HttpHeaders.TRANSFER_ENCODING, List.of());
            headers.setContentLength(body.readableBytes());
            headers.set(HttpHeaders.ACCEPT_ENCODING, "identity"); // So that a chunk can be left out.
        }

        /** Whether to send the request again, as it came. */
        public boolean isRefusedWith(int status) {
            return REFUSALS.contains(status);
        }

        public void onSecondAnswer(int status) {
            if (status / 100 == 2) {
                refusing.put(key, true);
            }
        }
    }
}
