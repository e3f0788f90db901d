package io.github.headgate.gateway;

import io.github.headgate.core.admission.Passage;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.signal.Outcome;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.netty.http.client.HttpClientResponse;

/** One try at the upstream. The first signal wins, because Retry and CircuitBreaker also cancel what has ended. */
final class Attempt {

    private final Visit visit;
    private final Passage passage;
    private final Set<Integer> failureStatuses;
    private final Ticker ticker;
    private final Clock clock;
    private final long startedAt;
    private final AtomicBoolean ended = new AtomicBoolean();

    Attempt(Visit visit, Passage passage, Set<Integer> failureStatuses, Ticker ticker, Clock clock) {
        this.visit = visit;
        this.passage = passage;
        this.failureStatuses = failureStatuses;
        this.ticker = ticker;
        this.clock = clock;
        this.startedAt = ticker.read();
        visit.upstreamAnswered(null);
    }

    void answered(ServerWebExchange exchange) {
        HttpClientResponse response = exchange.getAttribute(ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR);
        if (ended.compareAndSet(false, true) && response != null) {
            visit.upstreamAnswered(response);
            record(failureStatuses.contains(response.status().code()) ? Outcome.ERROR : Outcome.SUCCESS, ticker.read());
            heedSignals(response);
        }
    }

    void failed(Throwable failure) {
        // An illegal argument is a request that Netty would not send, so it never left the gateway.
        if (ended.compareAndSet(false, true) && !(failure instanceof IllegalArgumentException)) {
            gaveUp();
        }
    }

    /** With the client still there, only a timeout in the gateway, such as a circuit breaker's, cancels an attempt. */
    void cancelled() {
        if (ended.compareAndSet(false, true)) {
            gaveUp();
        }
    }

    private void gaveUp() {
        long now = ticker.read();
        Upload upload = visit.upload();
        if (!visit.isOver() && (upload == null || !upload.usedUpTheTime(startedAt, now))) {
            record(Outcome.ERROR, now);
        }
    }

    private void record(Outcome outcome, long now) {
        Upload upload = visit.upload();
        if (upload == null) {
            passage.record(outcome, now - startedAt);
        } else if (!upload.isHeldUpByClient()) {
            passage.record(outcome, now - upload.upstreamStart(startedAt));
        }
    }

    private void heedSignals(HttpClientResponse response) {
        // On 2xx and 3xx the header is a hint for polling.
        if (response.status().code() >= 400 && passage.heeds(AdaptiveOptions.OriginSignal.RETRY_AFTER)) {
            backOff(
                    AdaptiveOptions.OriginSignal.RETRY_AFTER,
                    OriginSignals.retryAfter(response.responseHeaders().get(HttpHeaders.RETRY_AFTER), clock.instant()));
        }
        if (passage.heeds(AdaptiveOptions.OriginSignal.RATE_LIMIT)) {
            backOff(
                    AdaptiveOptions.OriginSignal.RATE_LIMIT,
                    OriginSignals.exhaustedQuota(response.responseHeaders()::getAll, clock.instant()));
        }
    }

    private void backOff(AdaptiveOptions.OriginSignal signal, @Nullable Duration wait) {
        if (wait != null) {
            passage.backOff(signal, wait);
        }
    }
}
