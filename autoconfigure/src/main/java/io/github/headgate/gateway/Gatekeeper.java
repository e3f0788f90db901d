package io.github.headgate.gateway;

import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.RequestView;
import io.github.headgate.core.internal.pipeline.Ticket;
import io.github.headgate.internal.body.KeptBody;
import io.github.headgate.internal.exchange.ClientConnection;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.generation.GenerationHolder;
import io.github.headgate.internal.generation.RunningConfiguration;
import io.github.headgate.internal.response.TicketResponses;
import io.github.headgate.internal.upstream.UpstreamCall;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.NettyWriteResponseFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Joins the gateway's filters to the pipeline: it has each exchange decided, and carries out what the ticket says.
 * A fault inside Headgate is counted and logged, and the request goes on unlimited.
 */
public final class Gatekeeper {

    /** The latest ticket. Its presence also keeps an exchange from being charged once more as an unrouted one. */
    private static final String TICKET = Ticket.class.getName();

    /** Holds the attribute until there is a ticket, and for good after a fault. */
    private static final Object NO_TICKET = new Object();

    private final GenerationHolder generations;
    private final Refusals refusals;
    private final Clock clock;
    private final Notices notices;
    private final boolean admitsInsideResponse;

    public Gatekeeper(Generations generations, Refusals refusals, Clock clock, Notices notices) {
        this.generations = Facades.unwrap(generations);
        this.refusals = refusals;
        this.clock = clock;
        this.notices = notices;
        this.admitsInsideResponse =
                generation().properties().filterOrder() >= NettyWriteResponseFilter.WRITE_RESPONSE_FILTER_ORDER;
    }

    /** Marks the exchange as decided, and returns whether it was not yet. */
    static boolean claim(ServerWebExchange exchange) {
        return exchange.getAttributes().putIfAbsent(TICKET, NO_TICKET) == null;
    }

    static boolean isClaimed(ServerWebExchange exchange) {
        return exchange.getAttributes().containsKey(TICKET);
    }

    static @Nullable Ticket ticketOf(ServerWebExchange exchange) {
        return exchange.getAttributes().get(TICKET) instanceof Ticket ticket ? ticket : null;
    }

    /** With so late a {@code filter-order} the admission filter ends before the body is written, so the edge filter closes tickets. */
    boolean admitsInsideResponse() {
        return admitsInsideResponse;
    }

    /** Closes the ticket, and gives back whatever it holds. */
    void close(ServerWebExchange exchange, Ticket ticket) {
        quietly(() -> {
            ticket.close();
            UpstreamCall call = UpstreamCall.of(exchange);
            if (call != null) {
                call.end();
            }
        });
        if (ticket.holdings() != null) {
            KeptBody.release(exchange);
        }
    }

    UsagePath usagePath() {
        return new UsagePath(this, generations, refusals);
    }

    RunningConfiguration generation() {
        return generations.current();
    }

    /** Starts the decision; {@link #awaitDecision} must follow. Null after a fault. With no route, the request is unrouted. */
    @Nullable
    Ticket admit(ServerWebExchange exchange, @Nullable Route route, ContextView context, RequestView.Purpose purpose) {
        return quietlyGet(() -> {
            RunningConfiguration generation = generation();
            Ticket ticket = generation
                    .pipeline()
                    .admit(generation.request(exchange, route, context, purpose), ticketOf(exchange));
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
                        pending.thenRunAsync(() -> onDecided(exchange, ticket), executorOf(exchange)), true))
                .doOnError(notices::fault)
                .onErrorComplete();
    }

    /** Charges a request that no route took, unless it is decided already. Gives the ticket only if that refuses. */
    Mono<Ticket> refusalOfUnrouted(ServerWebExchange exchange, RequestView.Purpose purpose) {
        return Mono.deferContextual(
                context -> refusal(exchange, claim(exchange) ? admit(exchange, null, context, purpose) : null));
    }

    /** Gives a ticket only if the sender, taken as anonymous and unrouted, is over a rate limit. It spends nothing. */
    Mono<Ticket> refusalIfOverLimit(ServerWebExchange exchange) {
        return Mono.deferContextual(context -> refusal(exchange, quietlyGet(() -> {
            RunningConfiguration generation = generation();
            return generation
                    .pipeline()
                    .refuseIfOverLimit(generation.request(exchange, null, context, RequestView.Purpose.ANSWERED));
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
        return Mono.create(turn -> executorOf(exchange).execute(turn::success))
                .onErrorComplete()
                .then(answer);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each task reports its own failure.
    private static Executor executorOf(ServerWebExchange exchange) {
        return task -> new ClientConnection(exchange).schedule(task, 0);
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

    private void publish(ServerWebExchange exchange, Ticket ticket) {
        List<String> wouldReject = ticket.wouldReject();
        if (!wouldReject.isEmpty()) {
            notices.wouldReject(wouldReject.get(0), ticket.request());
        }
        TicketResponses.publishVerdict(exchange, ticket);
    }

    private void onCommit(ServerWebExchange exchange, Ticket ticket, Instant decidedAt) {
        Ticket latest = Objects.requireNonNullElse(ticketOf(exchange), ticket);
        if (ticket.instances() != null) {
            publish(exchange, latest); // The instance's limiter may have changed the verdict.
        }
        if (ticket.holdings() != null && ServerWebExchangeUtils.isAlreadyRouted(exchange)) {
            KeptBody.release(exchange); // No other try can follow, and a stream may go on for minutes.
        }
        TicketResponses.onCommit(exchange, ticket, latest, decidedAt, clock.instant());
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
