package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.core.internal.admission.Feedback;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.exchange.MonoOnTermination;
import io.github.headgate.internal.response.ResponseRules;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClientResponse;

/** One try at the upstream. It tells the ticket how far the request got, and the policies how the upstream did. */
public final class UpstreamAttempt implements MonoOnTermination.Listener {

    private final ServerWebExchange exchange;
    private final UpstreamCall call;
    private final Ticket ticket;
    private final Duties duties;
    private final Ticker ticker;
    private final Clock clock;
    private final Consumer<Runnable> quietly;
    private final long startedAt;
    private volatile boolean askedForUsage;

    /** @param quietly runs a step, and keeps any fault in it from the response */
    public UpstreamAttempt(
            ServerWebExchange exchange, UpstreamCall call, Ticker ticker, Clock clock, Consumer<Runnable> quietly) {
        this.exchange = exchange;
        this.call = call;
        this.ticket = call.ticket;
        this.duties = ticket.duties();
        this.ticker = ticker;
        this.clock = clock;
        this.quietly = quietly;
        this.startedAt = ticker.read();
        call.state.onTry();
        ticket.onTry();
    }

    /** Completes once the response's headers have come. */
    public Mono<Void> send(GatewayFilterChain chain, UsageRequests usageRequests) {
        if (!duties.billed()) {
            return chain.filter(exchange);
        }
        Function<ServerWebExchange, Mono<Void>> upstream = leaving -> chain.filter(leaving.mutate()
                .request(new BilledRequest(leaving.getRequest(), call.state))
                .build());
        if (duties.metering() != Duties.Metering.LIVE) {
            return upstream.apply(exchange);
        }
        ServerWebExchange readable = ResponseBody.withReadableUsage(exchange);
        return ticket.request().prompt().hasText() && UsageRequests.mayAsk(exchange)
                ? usageRequests.send(readable, upstream, () -> askedForUsage = true)
                : upstream.apply(readable);
    }

    @Override
    public void completed() {
        quietly.accept(this::answered);
    }

    private void answered() {
        HttpClientResponse response = exchange.getAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        if (response == null) {
            return;
        }
        call.state.onAnswer(response);
        if (duties.billed()) {
            ticket.onServed();
        }
        if (duties.untilBodyEnds()) {
            ResponseBody.follow(exchange, call, response, quietly);
        }
        if (askedForUsage) {
            UsageChunkFilter.apply(exchange, response);
        }
        Feedback feedback = call.feedback;
        if (feedback != null) {
            report(ticker.read(), nanos -> recordStatus(feedback, response, nanos));
            heedSignals(feedback, response);
        }
    }

    private void recordStatus(Feedback feedback, HttpClientResponse response, long latencyNanos) {
        ResponseRules rules = ExchangeRequest.generationOf(ticket).responses();
        Consumer<@Nullable String> record = grpcStatus -> feedback.recordOutcome(
                rules.outcomeOf(GrpcStatuses.asHttp(response.status().code(), grpcStatus)), latencyNanos);
        if (GrpcStatuses.comesInTrailers(response)) {
            // A stream that ends with no trailers was cancelled or cut, which is no verdict on the upstream's load.
            response.trailerHeaders()
                    .onErrorComplete()
                    .singleOptional()
                    .subscribe(trailers -> record.accept(trailers.map(found -> found.get(GrpcStatuses.HEADER))
                            .orElse(null)));
        } else {
            record.accept(response.responseHeaders().get(GrpcStatuses.HEADER));
        }
    }

    @Override
    public void failed(Throwable failure) {
        // An illegal argument is a request that Netty would not send, so it never left the gateway.
        if (!(failure instanceof IllegalArgumentException)) {
            quietly.accept(this::gaveUp);
        }
    }

    /** With the client still there, only a timeout in the gateway, such as a circuit breaker's, cancels a try. */
    @Override
    public void cancelled() {
        quietly.accept(this::gaveUp);
    }

    /** If it is the client that left, the request has been settled already. */
    private void gaveUp() {
        call.state.watchBody(() -> BodyReceipt.NO_ANSWER, Runnable::run);
        long now = ticker.read();
        Feedback feedback = call.feedback;
        if (feedback != null && (call.upload == null || !call.upload.usedUpTheTime(startedAt, now))) {
            report(
                    now,
                    call.state.isEnded()
                            ? feedback::recordDeparture
                            : nanos -> feedback.recordOutcome(Outcome.ERROR, nanos));
        }
    }

    /** Passes on the time that the upstream has had, unless it was the client that held things up. */
    private void report(long now, LongConsumer elapsed) {
        if (call.upload == null) {
            elapsed.accept(now - startedAt);
        } else if (!call.upload.isHeldUpByClient()) {
            elapsed.accept(now - call.upload.upstreamStart(startedAt));
        }
    }

    private void heedSignals(Feedback feedback, HttpClientResponse response) {
        HttpHeaders headers = response.responseHeaders();
        // On 2xx and 3xx, Retry-After is a hint for polling.
        boolean refuses = response.status().code() >= 400;
        if (refuses && feedback.heeds(AdaptiveOptions.OriginSignal.RETRY_AFTER)) {
            backOff(
                    feedback,
                    AdaptiveOptions.OriginSignal.RETRY_AFTER,
                    BackoffHeaderParser.retryAfter(headers, clock.instant()));
        }
        if (feedback.heeds(AdaptiveOptions.OriginSignal.RATE_LIMIT)) {
            Instant now = clock.instant();
            Duration untilReset = BackoffHeaderParser.exhaustedQuota(headers, now);
            // The IETF draft gives Retry-After precedence over the quota's reset.
            boolean overruled = untilReset != null && refuses && BackoffHeaderParser.hasRetryAfter(headers, now);
            backOff(
                    feedback,
                    AdaptiveOptions.OriginSignal.RATE_LIMIT,
                    overruled ? BackoffHeaderParser.retryAfter(headers, now) : untilReset);
        }
    }

    private static void backOff(Feedback feedback, AdaptiveOptions.OriginSignal signal, @Nullable Duration wait) {
        if (wait != null) {
            feedback.backOff(signal, wait);
        }
    }
}
