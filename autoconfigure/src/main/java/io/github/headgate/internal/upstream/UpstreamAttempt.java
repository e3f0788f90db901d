package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.signal.Outcome;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.http.client.HttpClientResponse;

/** One try at the upstream. The first signal wins, because Retry and CircuitBreaker also cancel what has ended. */
public final class UpstreamAttempt {

    private final UpstreamCall call;
    private final Ticket ticket;
    private final Ticker ticker;
    private final Clock clock;
    private final long startedAt;
    private final AtomicBoolean ended = new AtomicBoolean();

    public UpstreamAttempt(UpstreamCall call, Ticker ticker, Clock clock) {
        this.call = call;
        this.ticket = call.ticket;
        this.ticker = ticker;
        this.clock = clock;
        this.startedAt = ticker.read();
        call.response = null;
    }

    public void answered(ServerWebExchange exchange) {
        HttpClientResponse response = exchange.getAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        if (ended.compareAndSet(false, true) && response != null) {
            call.response = response;
            report(
                    ticker.read(),
                    nanos -> ticket.recordOutcome(
                            ticket.outcomeOf(response.status().code()), nanos));
            heedSignals(response);
        }
    }

    public void failed(Throwable failure) {
        // An illegal argument is a request that Netty would not send, so it never left the gateway.
        if (ended.compareAndSet(false, true) && !(failure instanceof IllegalArgumentException)) {
            gaveUp();
        }
    }

    /** With the client still there, only a timeout in the gateway, such as a circuit breaker's, cancels a try. */
    public void cancelled() {
        if (ended.compareAndSet(false, true)) {
            gaveUp();
        }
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
        // On 2xx and 3xx the header is a hint for polling.
        if (response.status().code() >= 400 && ticket.heeds(AdaptiveOptions.OriginSignal.RETRY_AFTER)) {
            backOff(
                    AdaptiveOptions.OriginSignal.RETRY_AFTER,
                    BackoffHeaderParser.retryAfter(
                            response.responseHeaders().get(HttpHeaders.RETRY_AFTER), clock.instant()));
        }
        if (ticket.heeds(AdaptiveOptions.OriginSignal.RATE_LIMIT)) {
            backOff(
                    AdaptiveOptions.OriginSignal.RATE_LIMIT,
                    BackoffHeaderParser.exhaustedQuota(response.responseHeaders()::getAll, clock.instant()));
        }
    }

    private void backOff(AdaptiveOptions.OriginSignal signal, @Nullable Duration wait) {
        if (wait != null) {
            ticket.backOff(signal, wait);
        }
    }
}
