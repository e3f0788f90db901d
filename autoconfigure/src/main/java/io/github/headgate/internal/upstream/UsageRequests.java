package io.github.headgate.internal.upstream;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.metering.UsageOption;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClientResponse;

/**
 * Asks a chat stream for its usage, which OpenAI's API leaves out by default. An upstream that refuses the option gets the
 * request again as it came. Safe for any thread.
 */
public final class UsageRequests {

    private static final Set<Integer> REFUSALS = Set.of(400, 422);
    private static final int LARGEST_ON_THE_LOOP = 64 << 10;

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

    /** For a request whose body has been read, and so is of a bounded size. */
    static boolean mayAsk(ServerWebExchange exchange) {
        URI url = exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
        HttpHeaders headers = exchange.getRequest().getHeaders();
        String scheme = Objects.requireNonNullElse(headers.getFirst(HttpHeaders.AUTHORIZATION), "")
                .split(" ", 2)[0];
        return url.getPath().endsWith("/completions")
                && headers.getFirst(HttpHeaders.CONTENT_ENCODING) == null
                && Stream.concat(
                                headers.toSingleValueMap().keySet().stream(),
                                Stream.of(scheme, String.valueOf(url.getRawQuery())))
                        .noneMatch(text -> SIGNED.matcher(text).find());
    }

    /** @param onAsked runs if the answer is to a request that Headgate has made ask */
    Mono<Void> send(ServerWebExchange exchange, Function<ServerWebExchange, Mono<Void>> upstream, Runnable onAsked) {
        return exchange.getRequest()
                .getBody()
                .map(UsageRequests::bytesOf)
                .collectList()
                .flatMap(chunks -> {
                    ByteBuf body = Unpooled.wrappedBuffer(chunks.toArray(byte[][]::new));
                    Mono<Void> asItCame =
                            Mono.defer(() -> upstream.apply(withBody(exchange, exchange.getRequest(), body)));
                    Mono<UsageOption.Edit> edit = Mono.fromSupplier(() -> UsageOption.editOf(chunks));
                    return (body.readableBytes() > LARGEST_ON_THE_LOOP ? edit.subscribeOn(Schedulers.parallel()) : edit)
                            .filter(found -> refusing.getIfPresent(keyOf(exchange, found)) == null)
                            .map(found -> upstream.apply(asking(exchange, body, found))
                                    .then(Mono.defer(() -> REFUSALS.contains(statusOf(exchange))
                                            ? sendAgain(exchange, asItCame, keyOf(exchange, found))
                                            : Mono.fromRunnable(onAsked))))
                            .defaultIfEmpty(asItCame)
                            .flatMap(sending -> sending);
                });
    }

    private Mono<Void> sendAgain(ServerWebExchange exchange, Mono<Void> asItCame, List<String> key) {
        if (exchange.getAttributes().remove(ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR)
                instanceof Connection refused) {
            refused.dispose();
        }
        exchange.getAttributes().remove(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        ServerWebExchangeUtils.reset(exchange);
        return asItCame.doOnSuccess(answered -> {
            if (statusOf(exchange) / 100 == 2) {
                refusing.put(key, true);
            }
        });
    }

    /** Azure names the model in the path. */
    private static List<String> keyOf(ServerWebExchange exchange, UsageOption.Edit edit) {
        URI url = exchange.getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR);
        return List.of(url.getRawAuthority() + url.getRawPath(), edit.model());
    }

    private static int statusOf(ServerWebExchange exchange) {
        HttpClientResponse response = exchange.getAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        return response == null ? 0 : response.status().code();
    }

    /** A chunk of the body that admission has kept is not copied. */
    private static byte[] bytesOf(DataBuffer buffer) {
        ByteBuf bytes = NettyDataBufferFactory.toByteBuf(buffer);
        byte[] array = ByteBufUtil.getBytes(bytes, bytes.readerIndex(), bytes.readableBytes(), false);
        DataBufferUtils.release(buffer);
        return array;
    }

    private static ServerWebExchange asking(ServerWebExchange exchange, ByteBuf body, UsageOption.Edit edit) {
        int rest = edit.offset() + edit.length();
        ByteBuf edited = Unpooled.wrappedUnmodifiableBuffer(
                body.slice(0, edit.offset()),
                Unpooled.wrappedBuffer(edit.text().getBytes(StandardCharsets.US_ASCII)),
                body.slice(rest, body.readableBytes() - rest));
        ServerHttpRequest request = exchange.getRequest()
                .mutate()
                .headers(headers -> {
                    headers.put(HttpHeaders.TRANSFER_ENCODING, List.of());
                    headers.setContentLength(edited.readableBytes());
                    headers.set(HttpHeaders.ACCEPT_ENCODING, "identity"); // So that a chunk can be left out.
                })
                .build();
        return withBody(exchange, request, edited);
    }

    private static ServerWebExchange withBody(ServerWebExchange exchange, ServerHttpRequest request, ByteBuf body) {
        return exchange.mutate()
                .request(new ServerHttpRequestDecorator(request) {
                    @Override
                    public Flux<DataBuffer> getBody() {
                        return Flux.defer(() -> Flux.fromArray(body.nioBuffers()))
                                .map(exchange.getResponse().bufferFactory()::wrap);
                    }
                })
                .build();
    }
}
