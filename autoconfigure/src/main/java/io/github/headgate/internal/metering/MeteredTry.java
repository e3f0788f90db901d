package io.github.headgate.internal.metering;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.metering.Metering;
import io.github.headgate.core.internal.pipeline.Holdings;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.internal.body.ContentDecoder;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClientResponse;

/**
 * One try at the upstream by a request that holds places or reservations. It ends them at the last byte of the response, before the
 * client has that byte, so that the client's next request finds them free.
 */
public final class MeteredTry implements MonoOnTermination.Listener {

    private final ServerWebExchange exchange;

    /** Those of the earlier tickets too, if the request was forwarded here. */
    private final List<Holdings> holdings = new ArrayList<>(1);

    private final Consumer<Runnable> quietly;
    private long bytesLeft;

    /** {@code quietly} runs a step, and keeps any fault in it from the response. */
    public MeteredTry(ServerWebExchange exchange, Ticket ticket, Consumer<Runnable> quietly) {
        this.exchange = exchange;
        this.quietly = quietly;
        for (Ticket each = ticket; each != null; each = each.predecessor()) {
            Holdings own = each.holdings();
            if (own != null && own.lastsUntilBodyEnds()) {
                holdings.add(own);
            }
        }
    }

    public Mono<Void> follow(Function<ServerWebExchange, Mono<Void>> chain) {
        if (holdings.isEmpty()) {
            return chain.apply(exchange);
        }
        holdings.forEach(each -> each.watch(() -> BodyReceipt.AWAITED));
        return new MonoOnTermination(
                chain.apply(
                        holdings.stream().anyMatch(Holdings::mustReadResponse)
                                ? withReadableCodings(exchange)
                                : exchange),
                this);
    }

    /** Otherwise a client could hide its usage by asking for Brotli. */
    private static ServerWebExchange withReadableCodings(ServerWebExchange exchange) {
        List<String> asked = exchange.getRequest().getHeaders().getValuesAsList(HttpHeaders.ACCEPT_ENCODING);
        List<String> readable = asked.stream()
                .filter(item -> ContentDecoder.reads(item.split(";", -1)[0]))
                .toList();
        String narrowed = readable.isEmpty() ? "identity" : String.join(", ", readable);
        return readable.size() == asked.size()
                ? exchange
                : exchange.mutate()
                        .request(request -> request.header(HttpHeaders.ACCEPT_ENCODING, narrowed))
                        .build();
    }

    @Override
    public void completed() {
        quietly.accept(this::onHeaders);
    }

    @Override
    public void failed(Throwable failure) {
        holdings.forEach(each -> each.watch(() -> BodyReceipt.NO_ANSWER));
    }

    /** If it is the client that left, the request has been settled already. */
    @Override
    public void cancelled() {
        holdings.forEach(each -> each.watch(() -> BodyReceipt.NO_ANSWER));
    }

    private void onHeaders() {
        HttpClientResponse response = exchange.getAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        Connection connection = exchange.getAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR);
        if (response == null || connection == null) {
            return;
        }
        List<Metering> metered = holdings.stream()
                .map(Holdings::metering)
                .filter(Objects::nonNull)
                .toList();
        ResponseMeter meter = metered.isEmpty()
                ? null
                : new ResponseMeter(
                        response.status().code(),
                        String.join(",", response.responseHeaders().getAll(HttpHeaders.CONTENT_ENCODING)),
                        metered.stream()
                                .flatMap(each -> each.costFields().stream())
                                .collect(Collectors.toSet()));
        if (meter != null) {
            holdings.forEach(each -> each.watch(meter::finish));
        }
        String length = response.responseHeaders().get(HttpHeaders.CONTENT_LENGTH);
        bytesLeft = length == null ? Long.MAX_VALUE : Long.parseLong(length);
        exchange.getAttributes()
                .put(
                        ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR,
                        new ObservedConnection(connection, body -> observe(body, meter)));
    }

    private Flux<ByteBuf> observe(Flux<ByteBuf> body, @Nullable ResponseMeter meter) {
        return body.doOnNext(bytes -> quietly.accept(() -> {
                    if (meter != null) {
                        meter.feed(bytes);
                    }
                    bytesLeft -= bytes.readableBytes();
                    if (bytesLeft <= 0) {
                        holdings.forEach(Holdings::end);
                    }
                }))
                .doOnComplete(() -> quietly.accept(() -> holdings.forEach(Holdings::end)))
                // Retry may try again after an error, so that is settled only at the end of the request.
                .doOnError(failure -> Optional.ofNullable(meter).ifPresent(ResponseMeter::markBrokenOff));
    }
}
