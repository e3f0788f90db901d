package io.github.headgate.gateway;

import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.response.GrpcRefusalWriter;
import io.github.headgate.internal.response.TicketResponses;
import io.github.headgate.spi.Refusal;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.spi.RejectionListener;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Answers a refused request: tells the listeners, then writes the status, the headers and the body. */
public final class Refusals {

    private static final Duration LISTENER_TIMEOUT = Duration.ofSeconds(1);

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

    Mono<Void> write(ServerWebExchange exchange, Ticket ticket) {
        Refusal refusal = describe(ticket);
        exchange.getAttributes().put(ProblemWriter.VIOLATED, ticket.violatedAsInHeaders());
        exchange.getAttributes().put(ProblemWriter.REASON, ticket.state());
        exchange.getAttributes().put(ProblemWriter.DETAIL, Objects.requireNonNullElse(ticket.detail(), ""));
        Instant decidedAt = clock.instant();
        Mono<Void> answer = Mono.defer(() -> answer(exchange, ticket, refusal, decidedAt));
        if (exchange.getRequest().getHeaders().getFirst(HttpHeaders.ORIGIN) != null) {
            answer = applyCors(exchange).then(answer);
        }
        return listeners.isEmpty() ? answer : tellListeners(exchange, refusal).then(answer);
    }

    private static Refusal describe(Ticket ticket) {
        Refusal.Kind kind = ticket.state() == Ticket.State.SHED
                ? Refusal.Kind.SHED
                : (ticket.state().blamesClient() ? Refusal.Kind.LIMITED : Refusal.Kind.UNAVAILABLE);
        return new Refusal(
                kind,
                ticket.violated().get(0),
                ticket.violated(),
                ticket.status(),
                ticket.limit(),
                ticket.retryAfter());
    }

    private Mono<Void> tellListeners(ServerWebExchange exchange, Refusal refusal) {
        return Flux.fromIterable(listeners)
                .flatMap(listener -> Mono.defer(() -> listener.onRejection(exchange, refusal))
                        .timeout(LISTENER_TIMEOUT)
                        .doOnError(failure -> notices.beanFailed("A RejectionListener", failure))
                        .onErrorComplete())
                .then();
    }

    /** Safe to repeat: a rule skips a response that already allows the origin, and rejects only by a status that is then replaced. */
    Mono<Void> applyCors(ServerWebExchange exchange) {
        return Flux.fromIterable(corsRules)
                .concatMap(rule -> rule.filter(exchange, unused -> Mono.empty()))
                .doOnError(notices::fault)
                .onErrorComplete()
                .then();
    }

    private Mono<Void> answer(ServerWebExchange exchange, Ticket ticket, Refusal refusal, Instant decidedAt) {
        ServerHttpResponse response = exchange.getResponse();
        if (response.isCommitted()) {
            return Mono.empty();
        }
        response.setStatusCode(HttpStatusCode.valueOf(refusal.status()));
        HttpHeaders headers = response.getHeaders();
        TicketResponses.writeHeaders(ticket, headers, decidedAt, decidedAt);
        if (ticket.state() == Ticket.State.NO_CONSUMER && ticket.request() instanceof HttpRequestView request) {
            // RFC 9110 requires a challenge with every 401.
            headers.set(HttpHeaders.WWW_AUTHENTICATE, "ApiKey header=\"" + request.apiKeyHeader() + "\"");
        }
        if (exchange.getRequest().getHeaders().getFirst(HttpHeaders.EXPECT) != null
                || ticket.state() == Ticket.State.BODY_TOO_SLOW) {
            // The client was never told to send its body, so what it sends next could be either that or a request.
            headers.set(HttpHeaders.CONNECTION, "close");
        }
        if (GrpcRefusalWriter.isWantedBy(exchange.getRequest())) {
            return GrpcRefusalWriter.write(exchange, refusal, ticket.state());
        }
        return Mono.defer(() -> writer.write(exchange, refusal))
                .onErrorResume(failure -> !response.isCommitted(), failure -> {
                    notices.beanFailed("The RefusalWriter", failure);
                    headers.setContentLength(0);
                    return response.setComplete();
                });
    }
}
