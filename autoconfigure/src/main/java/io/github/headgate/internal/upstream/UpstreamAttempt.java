package io.github.headgate.internal.upstream;

import io.github.headgate.core.internal.admission.Feedback;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.exchange.UpstreamAnswer;
import io.github.headgate.internal.response.ResponseRules;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One try at an upstream, or at a service's own handler. It tells the policies how that did. */
public final class UpstreamAttempt {

    private static final long NOBODY_LEAVES_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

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
        ticket.onTry();
    }

    /** An upstream has sent its headers. The {@code trailers} are asked for only after a gRPC call, and may be empty. */
    public void answered(UpstreamAnswer answer, Supplier<Mono<HttpHeaders>> trailers) {
        call.state.onAnswer(answer);
        if (ticket.duties().billed()) {
            ticket.onServed();
        }
        learnFrom(answer, trailers);
    }

    void learnFrom(UpstreamAnswer answer, Supplier<Mono<HttpHeaders>> trailers) {
        Feedback feedback = call.feedback;
        if (isTooLate()) {
            learnFromNoAnswer(true);
        } else if (feedback != null) {
            report(ticker.read(), nanos -> recordStatus(feedback, answer, trailers, nanos));
            heedSignals(feedback, answer);
        }
    }

    private void recordStatus(
            Feedback feedback, UpstreamAnswer answer, Supplier<Mono<HttpHeaders>> trailers, long latencyNanos) {
        ResponseRules rules = ExchangeRequest.generationOf(ticket).responses();
        Consumer<@Nullable String> record = grpcStatus ->
                feedback.recordOutcome(rules.outcomeOf(GrpcStatuses.asHttp(answer.status(), grpcStatus)), latencyNanos);
        if (GrpcStatuses.comesInTrailers(answer)) {
            // A stream that ends with no trailers was cancelled or cut, which is no verdict on the upstream's load.
            trailers.get()
                    .onErrorComplete()
                    .singleOptional()
                    .subscribe(last -> record.accept(
                            last.map(found -> found.get(GrpcStatuses.HEADER)).orElse(null)));
        } else {
            record.accept(answer.headers().get(GrpcStatuses.HEADER));
        }
    }

    /** The try has ended with no answer. If it is the client that left, the request has been settled already. */
    public void gaveUp() {
        call.state.watchBody(() -> BodyReceipt.NO_ANSWER, Runnable::run);
        learnFromNoAnswer(call.state.isEnded());
    }

    /**
     * For a server that does not tell of a client's leaving. An answer that nobody has waited for is no success. Asking
     * costs a system call, so a quick answer is spared it.
     */
    public boolean isTooLate() {
        return call.feedback != null
                && ticker.read() - startedAt + ticket.request().queuedNanos() > NOBODY_LEAVES_NANOS
                && call.state.connection.hasClientLeft();
    }

    public void learnFromNoAnswer(boolean clientLeft) {
        long now = ticker.read();
        Feedback feedback = call.feedback;
        if (feedback != null && (call.upload == null || !call.upload.usedUpTheTime(startedAt, now))) {
            report(now, clientLeft ? feedback::recordDeparture : nanos -> feedback.recordOutcome(Outcome.ERROR, nanos));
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

    private void heedSignals(Feedback feedback, UpstreamAnswer answer) {
        HttpHeaders headers = answer.headers();
        // On 2xx and 3xx, Retry-After is a hint for polling.
        boolean refuses = answer.status() >= 400;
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
