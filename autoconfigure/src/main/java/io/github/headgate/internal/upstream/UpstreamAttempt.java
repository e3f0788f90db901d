package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.signal.Outcome;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.http.client.HttpClientResponse;

/** One try at the upstream. Exactly one of its three ends is reported to it. */
public final class UpstreamAttempt {

    private final UpstreamCall call;
    private final Ticket ticket;
    private final Ticker ticker;
    private final Clock clock;
    private final long startedAt;

    public UpstreamAttempt(UpstreamCall call, Ticker ticker, Clock clock) {
        this.call = call;
        this.ticket = call.ticket;
        this.ticker = ticker;
        this.clock = clock;
        this.startedAt = ticker.read();
        call.response = null;
        ticket.onSent();
    }

    public void answered(ServerWebExchange exchange) {
        HttpClientResponse response = exchange.getAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        if (response != null) {
            call.response = response;
            report(ticker.read(), nanos -> recordStatus(response, nanos));
            heedSignals(response);
        }
    }

    private void recordStatus(HttpClientResponse response, long latencyNanos) {
        Consumer<@Nullable String> record = grpcStatus -> ticket.recordOutcome(
                ticket.outcomeOf(GrpcStatuses.asHttp(response.status().code(), grpcStatus)), latencyNanos);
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

    public void failed(Throwable failure) {
        // An illegal argument is a request that Netty would not send, so it never left the gateway.
        if (!(failure instanceof IllegalArgumentException)) {
            gaveUp();
        }
    }

    /** With the client still there, only a timeout in the gateway, such as a circuit breaker's, cancels a try. */
    public void cancelled() {
        gaveUp();
    }

    private void gaveUp() {
        long now = ticker.read();
        if (call.upload == null || !call.upload.usedUpTheTime(startedAt, now)) {
            report(
                    now,
                    ticket.isClosed() ? ticket::recordDeparture : nanos -> ticket.recordOutcome(Outcome.ERROR, nanos));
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

    private void heedSignals(HttpClientResponse response) {
        HttpHeaders headers = response.responseHeaders();
        // On 2xx and 3xx, Retry-After is a hint for polling.
        boolean refuses = response.status().code() >= 400;
        if (refuses && ticket.heeds(AdaptiveOptions.OriginSignal.RETRY_AFTER)) {
            backOff(AdaptiveOptions.OriginSignal.RETRY_AFTER, BackoffHeaderParser.retryAfter(headers, clock.instant()));
        }
        if (ticket.heeds(AdaptiveOptions.OriginSignal.RATE_LIMIT)) {
            Instant now = clock.instant();
            Duration untilReset = BackoffHeaderParser.exhaustedQuota(headers, now);
            // The IETF draft gives Retry-After precedence over the quota's reset.
            boolean overruled = untilReset != null && refuses && BackoffHeaderParser.hasRetryAfter(headers, now);
            backOff(
                    AdaptiveOptions.OriginSignal.RATE_LIMIT,
                    overruled ? BackoffHeaderParser.retryAfter(headers, now) : untilReset);
        }
    }

    private void backOff(AdaptiveOptions.OriginSignal signal, @Nullable Duration wait) {
        if (wait != null) {
            ticket.backOff(signal, wait);
        }
    }
}
