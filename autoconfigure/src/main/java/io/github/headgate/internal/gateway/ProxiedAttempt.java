package io.github.headgate.internal.gateway;

import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.github.headgate.internal.exchange.UpstreamAnswer;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.upstream.ResponseBody;
import io.github.headgate.internal.upstream.UpstreamAttempt;
import io.github.headgate.internal.upstream.UpstreamCall;
import io.github.headgate.internal.upstream.UsageChunkFilter;
import io.github.headgate.internal.upstream.UsageRequests;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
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

/** One try of the routing filter: what goes to the upstream, and what is made of its answer. */
final class ProxiedAttempt implements MonoOnTermination.Listener {

    private static final int LARGEST_ON_THE_LOOP = 64 << 10;

    private final ServerWebExchange exchange;
    private final UpstreamCall call;
    private final Gatekeeper gatekeeper;
    private final UpstreamAttempt attempt;
    private volatile boolean askedForUsage;

    ProxiedAttempt(ServerWebExchange exchange, UpstreamCall call, Gatekeeper gatekeeper) {
        this.exchange = exchange;
        this.call = call;
        this.gatekeeper = gatekeeper;
        call.state.onTry();
        this.attempt = new UpstreamAttempt(call, gatekeeper.ticker, gatekeeper.clock);
    }

    /** Completes once the response's headers have come. */
    Mono<Void> send(GatewayFilterChain chain, UsageRequests usageRequests) {
        Duties duties = call.ticket.duties();
        if (!duties.billed()) {
            return chain.filter(exchange);
        }
        Function<ServerHttpRequest, Mono<Void>> upstream = leaving -> chain.filter(exchange.mutate()
                .request(new BilledRequest(leaving, call.state))
                .build());
        ServerHttpRequest sent = exchange.getRequest();
        if (duties.metering() != Duties.Metering.LIVE) {
            return upstream.apply(sent);
        }
        URI url = UsageRequests.readable(
                exchange.<URI>getRequiredAttribute(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR));
        exchange.getAttributes().put(ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR, url);
        Consumer<HttpHeaders> change = UsageRequests.readable(sent.getHeaders());
        ServerHttpRequest request =
                change == null ? sent : sent.mutate().headers(change).build();
        if (!UsageRequests.mayAsk(call.ticket, url, sent.getHeaders())) {
            return upstream.apply(request);
        }
        return request.getBody().map(ProxiedAttempt::bytesOf).collectList().flatMap(chunks -> {
            ByteBuf body = Unpooled.wrappedBuffer(chunks.toArray(byte[][]::new));
            Mono<Void> asItCame = Mono.defer(() -> upstream.apply(withBody(request, body)));
            Mono<UsageRequests.Asking> edit = Mono.fromSupplier(() -> usageRequests.ask(url, chunks));
            return (body.readableBytes() > LARGEST_ON_THE_LOOP ? edit.subscribeOn(Schedulers.parallel()) : edit)
                    .map(asking -> upstream.apply(withBody(
                                    request.mutate().headers(asking::setHeaders).build(), asking.body))
                            .then(Mono.defer(() -> sendAgainIfRefused(asking, asItCame))))
                    .defaultIfEmpty(asItCame)
                    .flatMap(Function.identity());
        });
    }

    private Mono<Void> sendAgainIfRefused(UsageRequests.Asking asking, Mono<Void> asItCame) {
        askedForUsage = !asking.isRefusedWith(status());
        if (askedForUsage) {
            return Mono.empty();
        }
        if (exchange.getAttributes().remove(ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR)
                instanceof Connection refused) {
            refused.dispose();
        }
        exchange.getAttributes().remove(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        ServerWebExchangeUtils.reset(exchange);
        return asItCame.doOnSuccess(answered -> asking.onSecondAnswer(status()));
    }

    private int status() {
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

    private ServerHttpRequest withBody(ServerHttpRequest request, ByteBuf body) {
        return new ServerHttpRequestDecorator(request) {
            @Override
            public Flux<DataBuffer> getBody() {
                return Flux.defer(() -> Flux.fromArray(body.nioBuffers()))
                        .map(exchange.getResponse().bufferFactory()::wrap);
            }
        };
    }

    @Override
    public void completed() {
        gatekeeper.quietly(this::answered);
    }

    private void answered() {
        HttpClientResponse response = exchange.getAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        if (response == null) {
            return;
        }
        UpstreamAnswer answer = new UpstreamAnswer(response.status().code(), response.responseHeaders());
        attempt.answered(answer, response::trailerHeaders);
        if (call.ticket.duties().untilBodyEnds()) {
            follow(new ResponseBody(call, answer));
        }
        if (askedForUsage && UsageChunkFilter.canFilter(answer)) {
            observe(UsageChunkFilter::filter, Runnable::run);
            exchange.getResponse().getHeaders().put(HttpHeaders.CONTENT_LENGTH, List.of());
        }
    }

    private void follow(ResponseBody body) {
        UnaryOperator<Flux<ByteBuf>> watch = bytes -> bytes.doOnEach(signal -> gatekeeper.quietly(() -> {
            ByteBuf chunk = signal.get();
            if (chunk != null) {
                body.onBytes(chunk);
            } else {
                body.onEnd(signal.isOnComplete());
            }
        }));
        if (body.meter == null) {
            observe(watch, Runnable::run);
            return;
        }
        ReadingOn reading = new ReadingOn(body.meter);
        call.state.watchBody(body.meter::finish, ending -> reading.afterwards(() -> gatekeeper.quietly(ending)));
        observe(bytes -> reading.relay(watch.apply(bytes)), reading::afterwards);
    }

    private void observe(UnaryOperator<Flux<ByteBuf>> observer, Executor closer) {
        Connection connection = exchange.getRequiredAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR);
        exchange.getAttributes()
                .put(
                        ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR,
                        new ObservedConnection(connection, observer, closer));
    }

    @Override
    public void failed(Throwable failure) {
        // An illegal argument is a request that Netty would not send, so it never left the gateway.
        if (!(failure instanceof IllegalArgumentException)) {
            gatekeeper.quietly(attempt::gaveUp);
        }
    }

    /** With the client still there, only a timeout in the gateway, such as a circuit breaker's, cancels a try. */
    @Override
    public void cancelled() {
        gatekeeper.quietly(attempt::gaveUp);
    }
}
