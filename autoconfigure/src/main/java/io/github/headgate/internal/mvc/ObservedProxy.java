package io.github.headgate.internal.mvc;

import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.exchange.UpstreamAnswer;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.servlet.BodyStream;
import io.github.headgate.internal.servlet.ServletAdmission;
import io.github.headgate.internal.servlet.ServletExchange;
import io.github.headgate.internal.upstream.ConsumerHeader;
import io.github.headgate.internal.upstream.UpstreamAttempt;
import io.github.headgate.internal.upstream.UpstreamCall;
import io.github.headgate.internal.upstream.UsageChunkFilter;
import io.github.headgate.internal.upstream.UsageRequests;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.cloud.gateway.server.mvc.common.MvcUtils;
import org.springframework.cloud.gateway.server.mvc.handler.GatewayServerResponse;
import org.springframework.cloud.gateway.server.mvc.handler.ProxyExchange;
import org.springframework.http.HttpHeaders;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import reactor.core.publisher.Mono;

/**
 * Stands around the MVC gateway's client, where the instance is known and each try shows as it really went. It takes the
 * instance's permit if one is needed, and reports the try.
 */
public final class ObservedProxy {

    /** With these, the upstream has had nothing. Each HTTP client has its own class for a connect that times out. */
    private static final Pattern NOT_SENT = Pattern.compile(
            ".*(Connect(Timeout)?|UnknownHost|UnresolvedAddress|NoRouteToHost|SSLHandshake|ClientAbort|Eof|IllegalArgument)Exception");

    private final ServletAdmission admission;
    private final Gatekeeper gatekeeper;
    private final UsageRequests usageRequests;

    public ObservedProxy(ServletAdmission admission) {
        this.admission = admission;
        this.gatekeeper = admission.gatekeeper();
        this.usageRequests = new UsageRequests(gatekeeper.ticker);
    }

    public ServerResponse exchange(ProxyExchange client, ProxyExchange.Request request) {
        ServletExchange exchange = ServletExchange.of(request.getServerRequest().servletRequest());
        if (exchange == null) {
            return client.exchange(request);
        }
        String consumerHeader = gatekeeper.consumerHeader();
        if (consumerHeader != null) {
            // A predicate may have made the gateway copy the headers before the request was decided.
            ConsumerHeader.set(
                    request.getHeaders(),
                    consumerHeader,
                    ExchangeState.of(exchange).ticket());
        }
        UpstreamCall call = UpstreamCall.of(exchange);
        if (call == null) {
            Optional.ofNullable(ExchangeState.of(exchange).ticket()).ifPresent(Ticket::onTry);
            return client.exchange(request);
        }
        URI url = Objects.requireNonNull(request.getUri());
        if (call.ticket.isRefused()
                || (UpstreamCall.needsInstancePermit(call.ticket) && !admission.admitToInstance(exchange, call, url))) {
            // No error and a status of 200 for now, so that neither Retry nor CircuitBreaker takes it for the
            // upstream's failure.
            return GatewayServerResponse.ok().build((same, response) -> {
                if (call.ticket.isRefused()) {
                    admission.refuse(exchange, call.ticket);
                }
                return null;
            });
        }
        return new Try(client, request, exchange, call).run(url);
    }

    private final class Try {

        private final ProxyExchange client;
        private final ProxyExchange.Request request;
        private final ServletExchange exchange;
        private final UpstreamCall call;
        private @Nullable UpstreamAnswer answer;
        private boolean askedForUsage;

        Try(ProxyExchange client, ProxyExchange.Request request, ServletExchange exchange, UpstreamCall call) {
            this.client = client;
            this.request = request;
            this.exchange = exchange;
            this.call = call;
        }

        ServerResponse run(URI url) {
            call.state.onTry();
            call.state.presumeSent(true);
            UpstreamAttempt attempt = new UpstreamAttempt(call, gatekeeper.ticker, gatekeeper.clock);
            ServerResponse response;
            try {
                response = call.ticket.duties().metering() == Duties.Metering.LIVE
                        ? sendForUsage(UsageRequests.readable(url))
                        : send(url, request.getHeaders(), null);
            } catch (RuntimeException failure) {
                gatekeeper.quietly(() -> failed(attempt, failure));
                throw failure;
            }
            gatekeeper.quietly(() -> answered(attempt, Objects.requireNonNull(answer), response));
            return response;
        }

        private ServerResponse sendForUsage(URI url) {
            HttpHeaders headers = request.getHeaders();
            Optional.ofNullable(UsageRequests.readable(headers)).ifPresent(change -> change.accept(headers));
            if (!UsageRequests.mayAsk(call.ticket, url, headers)) {
                return send(url, headers, null);
            }
            byte[] body = readBody();
            UsageRequests.Asking asking = usageRequests.ask(url, List.of(body));
            if (asking == null) {
                return send(url, headers, Unpooled.wrappedBuffer(body));
            }
            HttpHeaders edited = new HttpHeaders();
            headers.forEach(edited::put);
            asking.setHeaders(edited);
            ServerResponse response = send(url, edited, asking.body);
            askedForUsage = !asking.isRefusedWith(status());
            if (!askedForUsage) {
                UpstreamStream.closeQuietly(upstreamBody());
                response = send(url, headers, Unpooled.wrappedBuffer(body));
                asking.onSecondAnswer(status());
            }
            return response;
        }

        private byte[] readBody() {
            try {
                return request.getServerRequest()
                        .servletRequest()
                        .getInputStream()
                        .readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private int status() {
            return Objects.requireNonNull(answer).status();
        }

        private InputStream upstreamBody() {
            return Objects.requireNonNull(
                    MvcUtils.getAttribute(request.getServerRequest(), MvcUtils.CLIENT_RESPONSE_INPUT_STREAM_ATTR));
        }

        /** With no {@code body}, the request keeps its own. */
        private ServerResponse send(URI url, HttpHeaders headers, @Nullable ByteBuf body) {
            ServerRequest source = request.getServerRequest();
            ProxyExchange.RequestBuilder builder = client.request(body == null ? source : withBody(source, body))
                    .method(request.getMethod())
                    .uri(url)
                    .headers(headers)
                    .responseConsumer((upstream, unused) ->
                            answer = UpstreamAnswer.of(upstream.getStatusCode().value(), upstream.getHeaders()));
            request.getResponseConsumers().forEach(builder::responseConsumer);
            return client.exchange(builder.build());
        }

        private void failed(UpstreamAttempt attempt, RuntimeException failure) {
            boolean sent = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                    .noneMatch(cause ->
                            NOT_SENT.matcher(cause.getClass().getName()).matches());
            if (sent && call.ticket.duties().billed()) {
                call.ticket.onServed();
            }
            call.state.presumeSent(false);
            if (!(failure instanceof IllegalArgumentException)) {
                attempt.gaveUp();
            }
        }

        private void answered(UpstreamAttempt attempt, UpstreamAnswer sent, ServerResponse response) {
            attempt.answered(sent, Mono::empty);
            if (call.state.isEnded()) {
                return; // A circuit breaker has given this try up, and the container may have recycled the request.
            }
            boolean filtered = askedForUsage && UsageChunkFilter.canFilter(sent);
            if (filtered) {
                response.headers().put(HttpHeaders.CONTENT_LENGTH, List.of());
            }
            UpstreamStream body = new UpstreamStream(
                    upstreamBody(), call, sent, filtered ? new UsageChunkFilter() : null, gatekeeper::quietly);
            MvcUtils.putAttribute(request.getServerRequest(), MvcUtils.CLIENT_RESPONSE_INPUT_STREAM_ATTR, body);
            exchange.onWriteFailure(body::close);
        }
    }

    /** A builder would copy the attributes, through which the gateway's filters find the response's body. */
    private static ServerRequest withBody(ServerRequest request, ByteBuf body) {
        BodyStream stream = new BodyStream(request.servletRequest(), () -> new ByteBufInputStream(body));
        HttpServletRequest replaced = new HttpServletRequestWrapper(request.servletRequest()) {
            @Override
            public ServletInputStream getInputStream() {
                return stream;
            }
        };
        return ProxyFactory.getProxy(ServerRequest.class, (MethodInterceptor)
                invocation -> invocation.getMethod().getName().equals("servletRequest")
                        ? replaced
                        : AopUtils.invokeJoinpointUsingReflection(
                                request, invocation.getMethod(), invocation.getArguments()));
    }
}
