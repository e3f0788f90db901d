package io.github.headgate.gateway;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.admission.Decision;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.spi.Refusal;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.spi.RejectionListener;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Answers a refused request: tells the listeners, then writes the status, the headers and the body. */
public final class Refusals {

    private static final Duration LISTENER_PATIENCE = Duration.ofSeconds(1);
    private static final Duration SHED_RETRY = Duration.ofSeconds(1);

    private final List<RejectionListener> listeners;
    private final RefusalWriter writer;
    private final List<CorsWebFilter> corsRules;
    private final Clock clock;
    private final Notices notices;

    /** @param corsRules the application's CORS rules, for refusals made before anything has applied them */
    public Refusals(
            List<RejectionListener> listeners,
            RefusalWriter writer,
            List<CorsWebFilter> corsRules,
            Clock clock,
            Notices notices) {
        this.listeners = listeners;
        this.writer = writer;
        this.corsRules = corsRules;
        this.clock = clock;
        this.notices = notices;
    }

    Mono<Void> write(ServerWebExchange exchange, Ruling ruling) {
        Refusal refusal = describe(ruling);
        Instant decidedAt = clock.instant();
        Mono<Void> answer = Mono.defer(() -> answer(exchange, ruling, refusal, decidedAt));
        if (exchange.getRequest().getHeaders().getFirst(HttpHeaders.ORIGIN) != null) {
            answer = applyCors(exchange).then(answer);
        }
        return listeners.isEmpty() ? answer : tellListeners(exchange, refusal).then(answer);
    }

    private static Refusal describe(Ruling ruling) {
        HeadgateProperties.Response statuses = ruling.generation().properties().response();
        if (ruling.decision() instanceof Decision.Limited limited) {
            Evaluation.Limited budget = limited.budget();
            Duration wait = Duration.ofSeconds(QuotaHeaders.wholeSeconds(budget.waitNanos()));
            return new Refusal(
                    Refusal.Kind.LIMITED,
                    limited.policy(),
                    budget.violated(),
                    statuses.limitedStatus(),
                    budget.quota().window().burst(),
                    wait);
        }
        Decision.Refused refused = (Decision.Refused) ruling.decision();
        return new Refusal(
                refused instanceof Decision.Shed ? Refusal.Kind.SHED : Refusal.Kind.UNAVAILABLE,
                refused.policy(),
                List.of(refused.policy()),
                statuses.shedStatus(),
                refused instanceof Decision.Shed shed ? shed.limit() : 0,
                SHED_RETRY);
    }

    private Mono<Void> tellListeners(ServerWebExchange exchange, Refusal refusal) {
        return Flux.fromIterable(listeners)
                .flatMap(listener -> Mono.defer(() -> listener.onRejection(exchange, refusal))
                        .timeout(LISTENER_PATIENCE)
                        .doOnError(failure -> notices.beanFailed("A RejectionListener", failure))
                        .onErrorComplete())
                .then();
    }

    /** A rule leaves alone a response that already allows the origin. One that rejects it only sets a status. */
    private Mono<Void> applyCors(ServerWebExchange exchange) {
        return Flux.fromIterable(corsRules)
                .concatMap(rule -> rule.filter(exchange, unused -> Mono.empty()))
                .doOnError(notices::fault)
                .onErrorComplete()
                .then();
    }

    private Mono<Void> answer(ServerWebExchange exchange, Ruling ruling, Refusal refusal, Instant decidedAt) {
        ServerHttpResponse response = exchange.getResponse();
        if (response.isCommitted()) {
            return Mono.empty();
        }
        response.setStatusCode(HttpStatusCode.valueOf(refusal.status()));
        HttpHeaders headers = response.getHeaders();
        headers.set(HttpHeaders.RETRY_AFTER, Long.toString(refusal.retryAfter().toSeconds()));
        QuotaHeaders quotaHeaders = ruling.generation().headers();
        if (ruling.decision() instanceof Decision.Limited limited) {
            quotaHeaders.write(
                    headers,
                    ruling.selection(),
                    limited.budget().quota(),
                    0,
                    limited.budget().waitNanos(),
                    decidedAt);
        }
        quotaHeaders.expose(headers);
        if (exchange.getRequest().getHeaders().getFirst(HttpHeaders.EXPECT) != null) {
            // The client was never told to send its body, so what it sends next could be either that or a request.
            headers.set(HttpHeaders.CONNECTION, "close");
        }
        if (GrpcRefusal.isWantedBy(exchange.getRequest())) {
            return GrpcRefusal.write(exchange, refusal);
        }
        return Mono.defer(() -> writer.write(exchange, refusal))
                .onErrorResume(failure -> !response.isCommitted(), failure -> {
                    notices.beanFailed("The RefusalWriter", failure);
                    headers.setContentLength(0);
                    return response.setComplete();
                });
    }
}
