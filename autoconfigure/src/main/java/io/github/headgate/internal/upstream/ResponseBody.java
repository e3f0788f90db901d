package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.body.ContentDecoder;
import io.github.headgate.internal.metering.ResponseMeter;
import io.netty.buffer.ByteBuf;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.UriUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Signal;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClientResponse;

/**
 * Follows the body of one try's response, for a request that holds places or reservations. They end at its last byte,
 * before the client has that byte, so that the client's next request finds them free.
 */
final class ResponseBody {

    /** A crash loses what has streamed since the last charge. */
    private static final long CHARGE_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final String FIELD_MASK = "X-Goog-FieldMask";
    private static final Pattern GOOGLE_PATH = Pattern.compile(":(streamG|g)enerateContent|/interactions");

    private final Ticket ticket;
    private final @Nullable ResponseMeter meter;
    private final Consumer<Runnable> quietly;
    private long bytesLeft;
    private long chargedAt = System.nanoTime();

    private ResponseBody(Ticket ticket, HttpClientResponse response, Consumer<Runnable> quietly) {
        Duties duties = ticket.duties();
        String coding = String.join(",", response.responseHeaders().getAll(HttpHeaders.CONTENT_ENCODING));
        String length = response.responseHeaders().get(HttpHeaders.CONTENT_LENGTH);
        this.ticket = ticket;
        this.quietly = quietly;
        this.meter = duties.metering() == Duties.Metering.NONE
                ? null
                : new ResponseMeter(response.status().code(), coding, duties.costFields());
        this.bytesLeft = length == null ? Long.MAX_VALUE : Long.parseLong(length);
    }

    /** @param quietly runs a step, and keeps any fault in it from the response */
    static void follow(
            ServerWebExchange exchange, UpstreamCall call, HttpClientResponse response, Consumer<Runnable> quietly) {
        Connection connection = exchange.getRequiredAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR);
        ResponseBody body = new ResponseBody(call.ticket, response, quietly);
        Connection observed = new ObservedConnection(connection, body::observe, Runnable::run);
        if (body.meter != null) {
            ReadingOn reading = new ReadingOn(body.meter);
            call.state.watchBody(body.meter::finish, ending -> reading.afterwards(() -> quietly.accept(ending)));
            observed = new ObservedConnection(
                    connection, bytes -> reading.relay(body.observe(bytes)), reading::afterwards);
        }
        exchange.getAttributes().put(ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR, observed);
    }

    /** Otherwise a client could hide its usage, by asking for Brotli, or Google's APIs for some fields alone. */
    static ServerWebExchange withReadableUsage(ServerWebExchange exchange) {
        URI url = exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
        // Other APIs mean something else by these parameters.
        if (url.getRawQuery() != null && GOOGLE_PATH.matcher(url.getPath()).find()) {
            String query = Stream.of(url.getRawQuery().split("&", -1))
                    .filter(pair ->
                            !UriUtils.decode(pair, StandardCharsets.UTF_8).matches("(?s)\\$?fields=.*"))
                    .collect(Collectors.joining("&"));
            exchange.getAttributes()
                    .put(
                            ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR,
                            URI.create(url.toString().split("\\?", 2)[0] + "?" + query));
        }
        HttpHeaders sent = exchange.getRequest().getHeaders();
        List<String> asked = sent.getValuesAsList(HttpHeaders.ACCEPT_ENCODING);
        List<String> readable = asked.stream()
                .filter(item -> ContentDecoder.reads(item.split(";", -1)[0]))
                .toList();
        if (readable.size() == asked.size() && sent.getFirst(FIELD_MASK) == null) {
            return exchange;
        }
        return exchange.mutate()
                .request(request -> request.headers(headers -> {
                    headers.set(
                            HttpHeaders.ACCEPT_ENCODING, readable.isEmpty() ? "identity" : String.join(", ", readable));
                    headers.put(FIELD_MASK, List.of());
                }))
                .build();
    }

    private Flux<ByteBuf> observe(Flux<ByteBuf> body) {
        return body.doOnEach(signal -> quietly.accept(() -> onSignal(signal)));
    }

    private void onSignal(Signal<ByteBuf> signal) {
        ByteBuf bytes = signal.get();
        if (bytes != null) {
            if (meter != null) {
                meter.feed(bytes);
            }
            bytesLeft -= bytes.readableBytes();
        }
        if (signal.isOnComplete() || bytesLeft <= 0) {
            if (meter != null) {
                meter.markWhole();
            }
            ticket.reach(Milestone.BODY);
        } else if (meter != null && bytes != null && System.nanoTime() - chargedAt >= CHARGE_PERIOD_NANOS) {
            chargedAt = System.nanoTime();
            ticket.chargeSoFar(meter.soFar());
        } else if (signal.isOnError() && meter != null) {
            meter.markBrokenOff(); // Retry may try again, so this is settled only at the end of the request.
        }
    }
}
