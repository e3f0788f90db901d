package io.github.headgate.gateway;

import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.generation.GenerationHolder;
import io.github.headgate.internal.generation.RunningConfiguration;
import io.github.headgate.internal.response.TicketHeaders;
import io.github.headgate.internal.upstream.UpstreamCall;
import io.github.headgate.spi.Verdict;
import io.micrometer.common.KeyValue;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Joins the gateway's filters to the pipeline: it has each exchange decided once, and carries out what the ticket says.
 * A fault inside Headgate is counted and logged, and the request goes on unlimited.
 */
public final class Gatekeeper {

    /** Its presence keeps a {@code forward:} or the edge filter from having an exchange decided again. */
    private static final String TICKET = Ticket.class.getName();

    /** Holds the attribute until there is a ticket, and for good after a fault. */
    private static final Object NO_TICKET = new Object();

    private static final Verdict ALLOWED = new Verdict(Verdict.Result.ALLOWED, null);

    private final GenerationHolder generations;
    private final Refusals refusals;
    private final Clock clock;
    private final Notices notices;

    public Gatekeeper(Generations generations, Refusals refusals, Clock clock, Notices notices) {
        this.generations = Facades.unwrap(generations);
        this.refusals = refusals;
        this.clock = clock;
        this.notices = notices;
    }

    /** True for the first caller only, who is then to {@link #admit} the exchange. */
    static boolean claim(ServerWebExchange exchange) {
        return exchange.getAttributes().putIfAbsent(TICKET, NO_TICKET) == null;
    }

    static boolean isClaimed(ServerWebExchange exchange) {
        return exchange.getAttributes().containsKey(TICKET);
    }

    static @Nullable Ticket ticketOf(ServerWebExchange exchange) {
        return exchange.getAttributes().get(TICKET) instanceof Ticket ticket ? ticket : null;
    }

    RunningConfiguration generation() {
        return generations.current();
    }

    /** Starts the decision; {@link #awaitDecision} must follow. Null after a fault. With no route, the request is unrouted. */
    @Nullable
    Ticket admit(ServerWebExchange exchange, @Nullable Route route, ContextView context) {
        return quietlyGet(() -> {
            RunningConfiguration generation = generation();
            Ticket ticket = generation.pipeline().admit(generation.request(exchange, route, context));
            exchange.getAttributes().put(TICKET, ticket);
            return ticket;
        });
    }

    /** Null if the ticket is decided already. Otherwise it completes on the request's own event loop, and never fails. */
    @Nullable
    Mono<Void> awaitDecision(ServerWebExchange exchange, Ticket ticket) {
        CompletableFuture<?> pending = ticket.pending();
        if (pending == null) {
            quietly(() -> onDecided(exchange, ticket));
            return null;
        }
        return Mono.defer(() -> Mono.fromFuture(
                        pending.thenRunAsync(() -> onDecided(exchange, ticket), ExchangeRequest.eventLoop(exchange)),
                        true))
                .doOnError(notices::fault)
                .onErrorComplete();
    }

    /** Charges a request that no route took, unless it is decided already. Gives the ticket only if that refuses. */
    Mono<Ticket> refusalOfUnrouted(ServerWebExchange exchange) {
        return Mono.deferContextual(
                context -> refusal(exchange, claim(exchange) ? admit(exchange, null, context) : null));
    }

    /** Gives a ticket only if the sender, taken as anonymous and unrouted, is over a rate limit. It spends nothing. */
    Mono<Ticket> refusalIfOverLimit(ServerWebExchange exchange) {
        return Mono.deferContextual(context -> refusal(exchange, quietlyGet(() -> {
            RunningConfiguration generation = generation();
            return generation.pipeline().refuseIfOverLimit(generation.request(exchange, null, context));
        })));
    }

    private Mono<Ticket> refusal(ServerWebExchange exchange, @Nullable Ticket ticket) {
        Mono<Ticket> ifRefused = Mono.justOrEmpty(ticket).filter(Ticket::isRefused);
        Mono<Void> waiting = ticket == null ? null : awaitDecision(exchange, ticket);
        return ticket == null || waiting == null
                ? ifRefused
                : waiting.doOnCancel(ticket::close).then(ifRefused);
    }

    /**
     * Answers on the loop's next turn. The Reactor Netty of Spring Boot 3.5 stops reading a connection if a request that
     * had to wait for the one before is answered in the turn that starts it.
     */
    Mono<Void> refuse(ServerWebExchange exchange, Ticket ticket) {
        Mono<Void> answer = refusals.write(exchange, ticket);
        Executor loop = quietlyGet(() -> ExchangeRequest.eventLoop(exchange));
        return loop == null
                ? answer
                : Mono.create(turn -> loop.execute(turn::success)).then(answer);
    }

    /** Answers a request that was admitted, but then found no room at the instance that the load balancer picked. */
    Mono<Void> refuseIfShedLate(ServerWebExchange exchange, Ticket ticket) {
        if (!ticket.isRefused()) {
            return Mono.empty();
        }
        quietly(() -> publish(exchange, ticket));
        return refuse(exchange, ticket);
    }

    private void onDecided(ServerWebExchange exchange, Ticket ticket) {
        if (ticket.state() == Ticket.State.UNDECIDED) {
            return;
        }
        publish(exchange, ticket);
        if (ticket.state() == Ticket.State.ADMITTED) {
            Instant decidedAt = clock.instant();
            exchange.getResponse().beforeCommit(() -> {
                quietly(() -> onCommit(exchange, ticket, decidedAt));
                return Mono.empty();
            });
        }

        if (ticket.request() instanceof ExchangeRequest request && request.hasUntrustedProxy()) {
            notices.untrustedProxy(request);
        }
    }

    /** The routing filter appends the upstream's headers, so Headgate's can replace them only at the commit. */
    private void onCommit(ServerWebExchange exchange, Ticket ticket, Instant decidedAt) {
        if (ticket.instances() != null) {
            publish(exchange, ticket); // The instance's limiter may have changed the verdict.
        }
        ServerHttpResponse response = exchange.getResponse();
        if (ticket.isRefused() && response.getHeaders().getFirst(HttpHeaders.RETRY_AFTER) != null) {
            return;
        } else if (ticket.isRefused()) {
            // A route's filter is committing before the late refusal is written, which must not pass for a success.
            response.setStatusCode(HttpStatusCode.valueOf(ticket.status()));
        }
        ticket.onHeaders();
        if (ticket.owesCharges()) {
            ticket.settle(UpstreamCall.receipt(exchange, response));
        }
        TicketHeaders.write(ticket, response.getHeaders(), decidedAt, clock.instant());
    }

    private static Verdict verdictOf(Ticket ticket) {
        if (ticket.isRefused()) {
            boolean limited = ticket.state() == Ticket.State.LIMITED;
            return new Verdict(
                    limited ? Verdict.Result.LIMITED : Verdict.Result.SHED,
                    ticket.violated().get(0));
        }
        return ticket.wouldReject().isEmpty()
                ? ALLOWED
                : new Verdict(Verdict.Result.WOULD_REJECT, ticket.wouldReject().get(0));
    }

    private void publish(ServerWebExchange exchange, Ticket ticket) {
        List<String> wouldReject = ticket.wouldReject();
        if (!wouldReject.isEmpty()) {
            notices.wouldReject(wouldReject.get(0), ticket.request());
        }
        Verdict verdict = verdictOf(ticket);
        exchange.getAttributes().put(Verdict.ATTRIBUTE, verdict);
        // High-cardinality values reach spans only; the others would also become tags of the gateway's own meters.
        ServerRequestObservationContext.findCurrent(exchange.getAttributes()).ifPresent(observation -> {
            observation.addHighCardinalityKeyValue(
                    KeyValue.of("headgate.outcome", verdict.result().label()));
            if (verdict.policy() != null) {
                observation.addHighCardinalityKeyValue(KeyValue.of("headgate.policy", verdict.policy()));
            }
        });
    }

    void quietly(Runnable step) {
        quietlyGet(() -> {
            step.run();
            return null;
        });
    }

    /** Null after a fault. A linkage error counts too: Reactor treats it as fatal, which would hang the request. */
    <T> @Nullable T quietlyGet(Supplier<@Nullable T> step) {
        try {
            return step.get();
        } catch (RuntimeException | LinkageError fault) {
            notices.fault(fault);
            return null;
        }
    }
}
