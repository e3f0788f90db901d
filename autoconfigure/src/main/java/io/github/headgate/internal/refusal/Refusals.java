package io.github.headgate.internal.refusal;

import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.core.internal.admission.Reason;
import io.github.headgate.core.internal.admission.Rejection;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.identity.HttpRequestView;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.logging.RecentRefusals;
import io.github.headgate.internal.response.ResponseRules;
import io.github.headgate.spi.Refusal;
import io.github.headgate.spi.RefusalWriter;
import io.github.headgate.spi.RejectionListener;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Answers a refused request: tells the listeners, then writes the status, the headers and the body. */
public final class Refusals {

    private static final Duration LISTENER_TIMEOUT = Duration.ofSeconds(1);

    private final List<RejectionListener> listeners;
    private final RefusalWriter writer;
    private final List<WebFilter> corsRules;
    private final Clock clock;
    private final Notices notices;

    /** @param corsRules the application's CORS rules, for refusals made before anything has applied them */
    public Refusals(
            List<RejectionListener> listeners,
            RefusalWriter writer,
            List<WebFilter> corsRules,
            Clock clock,
            Notices notices) {
        this.listeners = listeners;
        this.writer = writer;
        this.corsRules = corsRules;
        this.clock = clock;
        this.notices = notices;
    }

    public Mono<Void> write(ServerWebExchange exchange, Ticket ticket) {
        Rejection rejection = ticket.findings().rejection();
        ResponseRules rules = ExchangeRequest.generationOf(ticket).responses();
        Refusal refusal = describe(rejection, rules, record(exchange, ticket, rejection, rules));
        exchange.getAttributes()
                .put(
                        ProblemWriter.PROBLEM,
                        new ProblemWriter.Problem(
                                rejection.reason(),
                                refusal.status(),
                                rejection.policy(),
                                rules.violatedIn(rejection),
                                rejection.detail(),
                                ticket.duties().metering() != Duties.Metering.NONE));
        Mono<Void> answer = Mono.defer(() -> answer(exchange, ticket, rejection, refusal));
        if (exchange.getRequest().getHeaders().getFirst(HttpHeaders.ORIGIN) != null) {
            answer = applyCors(exchange).then(answer);
        }
        return listeners.isEmpty() ? answer : tellListeners(exchange, refusal).then(answer);
    }

    public void writeStatusAndHeaders(ServerHttpResponse response, Ticket ticket, Rejection rejection) {
        ResponseRules rules = ExchangeRequest.generationOf(ticket).responses();
        response.setStatusCode(HttpStatusCode.valueOf(rules.statusOf(rejection.reason())));
        rules.writeRefusal(ticket, rejection, response.getHeaders(), clock);
    }

    /** Gives the refusal's id. */
    private String record(ServerWebExchange exchange, Ticket ticket, Rejection rejection, ResponseRules rules) {
        RequestView request = ticket.request();
        String client = request.clientName();
        return notices.refusals.add(
                new RecentRefusals.Cause(
                        rejection.reason(),
                        rules.statusOf(rejection.reason()),
                        rejection.policy(),
                        ticket.findings().refusedKey(),
                        client.equals(request.address()) ? null : KeyHasher.printable(client),
                        request.address()),
                TraceIds.of(exchange),
                clock.millis());
    }

    private static Refusal describe(Rejection rejection, ResponseRules rules, String id) {
        Reason reason = rejection.reason();
        Refusal.Kind notShed = reason.blamesClient() ? Refusal.Kind.LIMITED : Refusal.Kind.UNAVAILABLE;
        return new Refusal(
                reason == Reason.SHED ? Refusal.Kind.SHED : notShed,
                rejection.policy(),
                rejection.policies(),
                rules.statusOf(reason),
                rejection.limit(),
                rejection.retryAfter(),
                id);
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
    public Mono<Void> applyCors(ServerWebExchange exchange) {
        return Flux.fromIterable(corsRules)
                .concatMap(rule -> rule.filter(exchange, unused -> Mono.empty()))
                .doOnError(notices::fault)
                .onErrorComplete()
                .then();
    }

    private Mono<Void> answer(ServerWebExchange exchange, Ticket ticket, Rejection rejection, Refusal refusal) {
        ServerHttpResponse response = exchange.getResponse();
        if (response.isCommitted()) {
            return Mono.empty();
        }
        writeStatusAndHeaders(response, ticket, rejection);
        HttpHeaders headers = response.getHeaders();
        if (rejection.reason() == Reason.NO_CONSUMER && ticket.request() instanceof HttpRequestView request) {
            // RFC 9110 requires a challenge with every 401.
            headers.set(HttpHeaders.WWW_AUTHENTICATE, "ApiKey header=\"" + request.apiKeyHeader() + "\"");
        }
        if (exchange.getRequest().getHeaders().getFirst(HttpHeaders.EXPECT) != null
                || rejection.reason() == Reason.BODY_TOO_SLOW) {
            // The client was never told to send its body, so what it sends next could be either that or a request.
            headers.set(HttpHeaders.CONNECTION, "close");
        }
        if (GrpcRefusalWriter.isWantedBy(exchange.getRequest())) {
            return GrpcRefusalWriter.write(exchange, refusal, rejection.reason());
        }
        return Mono.defer(() -> writer.write(exchange, refusal))
                .onErrorResume(failure -> !response.isCommitted(), failure -> {
                    notices.beanFailed("The RefusalWriter", failure);
                    headers.setContentLength(0);
                    return response.setComplete();
                });
    }
}
