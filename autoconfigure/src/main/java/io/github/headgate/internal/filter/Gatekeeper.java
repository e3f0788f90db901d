package io.github.headgate.internal.filter;

import io.github.headgate.core.internal.admission.Duties;
import io.github.headgate.core.internal.admission.Milestone;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.internal.body.IncomingBody;
import io.github.headgate.internal.exchange.ExchangeRequest;
import io.github.headgate.internal.exchange.ExchangeRequests;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.exchange.RouteBinding;
import io.github.headgate.internal.generation.Generation;
import io.github.headgate.internal.generation.Generations;
import io.github.headgate.internal.logging.Notices;
import io.github.headgate.internal.refusal.Refusals;
import io.github.headgate.internal.upstream.ConsumerHeader;
import io.github.headgate.internal.upstream.HandlerCall;
import io.github.headgate.internal.upstream.UpstreamCall;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Joins every adapter to the {@link RateLimitEngine}: it has each exchange decided, and carries out what the
 * ticket says. A fault inside Headgate is counted and logged, and the request goes on unlimited.
 */
public final class Gatekeeper {

    public final Generations generations;
    public final Ticker ticker;
    public final Clock clock;
    public final ExchangeRequests requests;
    final Refusals refusals;
    final RecentAuthFailures authFailures;

    private final Notices notices;

    public Gatekeeper(
            Generations generations, ExchangeRequests requests, Refusals refusals, Clock clock, Notices notices) {
        this.generations = generations;
        this.requests = requests;
        this.refusals = refusals;
        this.ticker = generations.state().ticker();
        this.clock = clock;
        this.authFailures = new RecentAuthFailures(ticker);
        this.notices = notices;
    }

    public ExchangeRequest read(ServerWebExchange exchange) {
        return requests.read(exchange, generations.current());
    }

    /** Whether a web filter has refused this address lately, so that its rate limits are tested before its login. */
    public boolean hasFailedLately(String address) {
        return authFailures.include(address);
    }

    /** Has a routed request decided. It is refused, or given to {@code next} as the exchange to go on with. */
    public <T> Mono<T> pass(
            ServerWebExchange exchange,
            Supplier<@Nullable RouteBinding> route,
            Function<ServerWebExchange, Mono<T>> next) {
        return Mono.deferContextual(context -> {
            ExchangeState state = ExchangeState.of(exchange);
            Ticket ticket = admit(exchange, state, route, context, RequestView.Purpose.SERVE);
            if (ticket == null) {
                return next.apply(onward(exchange, state, null));
            }
            return whenDecided(
                    ticket,
                    () -> ticket.isRefused()
                            ? refuse(exchange, ticket).then(Mono.empty())
                            : next.apply(onward(exchange, state, ticket)));
        });
    }

    /** The exchange that a request goes on with once it is admitted, or with no ticket after a fault. */
    public ServerWebExchange onward(ServerWebExchange exchange, ExchangeState state, @Nullable Ticket ticket) {
        // A request may yet have to wait for an instance, and have its body read ahead then.
        ServerWebExchange withBody = state.connection.hasBody()
                        && (IncomingBody.isInUse(exchange)
                                || (ticket != null && UpstreamCall.needsInstancePermit(ticket)))
                ? IncomingBody.replaying(exchange)
                : exchange;
        ServerWebExchange followed = null;
        if (ticket != null) {
            onDecided(exchange, state, ticket);
            followed = quietlyGet(() -> UpstreamCall.begin(withBody, state, ticket, ticker));
        }
        return ConsumerHeader.set(followed == null ? withBody : followed, consumerHeader(), ticket);
    }

    public @Nullable String consumerHeader() {
        return generations.current().settings().client().consumerHeader();
    }

    /** For an admitted request to a service. False if its client has left already. */
    public boolean beginHandling(ServerWebExchange exchange) {
        return !Boolean.FALSE.equals(quietlyGet(() -> HandlerCall.begin(exchange, ticker, clock, this::quietly)));
    }

    /** Starts the decision; {@link #whenDecided} must follow. Null after a fault. With no route, the request is unrouted. */
    public @Nullable Ticket admit(
            ServerWebExchange exchange,
            ExchangeState state,
            Supplier<@Nullable RouteBinding> route,
            ContextView context,
            RequestView.Purpose purpose) {
        state.claim();
        return quietlyGet(() -> {
            RouteBinding binding = route.get();
            Ticket ticket = state.ticket();
            // Retry may repeat a late filter, and a servlet request comes again after its wait. It is still the same
            // one.
            if (ticket != null
                    && (ticket.isRefused()
                            || (!ticket.isEnded()
                                    && ticket.request()
                                            .placement()
                                            .route()
                                            .equals(binding == null ? "" : binding.facts.id())))) {
                return ticket;
            }
            Generation generation = generations.current();
            RequestView request = requests.of(exchange, generation, binding, context, purpose);
            if (ticket == null || ticket.isEnded()) {
                ticket = generation.engine().admit(request);
            } else {
                generation.engine().readmit(ticket, request);
            }
            state.follow(ticket);
            return ticket;
        });
    }

    /** Goes on at once if the ticket is decided already, and otherwise on the request's own event loop. */
    public <T> Mono<T> whenDecided(Ticket ticket, Supplier<Mono<T>> next) {
        CompletableFuture<?> pending = ticket.pending();
        if (pending == null) {
            return next.get();
        }
        // A circuit breaker's timeout cancels only what is inside it, and that too must end the wait.
        return Mono.fromFuture(pending, true)
                .doOnCancel(() -> quietly(ticket::stopWaiting))
                .onErrorResume(fault -> {
                    notices.fault(fault);
                    return Mono.empty();
                })
                .then(Mono.defer(next));
    }

    /** For an admitted request, leaves the verdict for others to find and sees to the headers of the response. */
    private void onDecided(ServerWebExchange exchange, ExchangeState state, Ticket ticket) {
        if (!ticket.isAdmitted() || !ticket.duties().meetsPolicies()) {
            return;
        }
        quietly(() -> {
            publish(exchange, ticket);
            state.awaitCommit(() -> quietly(() -> onCommit(exchange, state)));
        });
    }

    private void publish(ServerWebExchange exchange, Ticket ticket) {
        List<String> wouldReject = ticket.findings().wouldReject();
        if (!wouldReject.isEmpty()) {
            notices.wouldReject(wouldReject.get(0), ticket.request());
        }
        Verdicts.publish(exchange, ticket, wouldReject);
    }

    /** The routing filter appends the upstream's headers, so Headgate's can replace them only now. */
    private void onCommit(ServerWebExchange exchange, ExchangeState state) {
        state.onCommit();
        Ticket ticket = Objects.requireNonNull(state.ticket());
        ServerHttpResponse response = exchange.getResponse();
        if (ticket.isRefused() && state.startRefusal()) {
            // A route's filter has committed before the refusal at an instance could be written. It is no success.
            publish(exchange, ticket);
            refusals.writeStatusAndHeaders(response, ticket, ticket.findings().rejection());
        } else if (ticket.isAdmitted()) {
            Duties duties = ticket.duties();
            if (duties.end() && !state.settlesAtConnect()) {
                if (duties.billed() && state.isServedHere(ticket)) {
                    ticket.onServed();
                }
                ticket.reach(Milestone.RESPONSE);
            }
            if (duties.instances() || duties.readsBody()) {
                publish(exchange, ticket); // A dry run may have been judged since.
            }
            if (state.connection.hasBody() && duties.end() && state.hasUpstreamAnswer()) {
                IncomingBody.release(exchange); // No other try can follow, and a stream may go on for minutes.
            }
            HttpStatusCode status = response.getStatusCode();
            ExchangeRequest.generationOf(ticket)
                    .responses()
                    .writeAdmission(ticket, status == null ? 200 : status.value(), response.getHeaders(), clock);
        }
    }

    /** Charges a request that no route took, unless it is decided already. Gives the ticket only if that refuses. */
    public Mono<Ticket> refusalOfUnrouted(ServerWebExchange exchange, RequestView.Purpose purpose) {
        return Mono.deferContextual(context -> {
            ExchangeState state = ExchangeState.of(exchange);
            Ticket ticket = state.isClaimed() ? null : admit(exchange, state, () -> null, context, purpose);
            return ticket == null
                    ? Mono.empty()
                    : whenDecided(ticket, () -> {
                        onDecided(exchange, state, ticket);
                        return ticket.isRefused() ? Mono.just(ticket) : Mono.empty();
                    });
        });
    }

    /** Gives a ticket only if the sender, taken as anonymous and unrouted, is over a rate limit. It spends nothing. */
    Mono<Ticket> refusalIfOverLimit(ServerWebExchange exchange) {
        return Mono.deferContextual(context -> {
            Generation generation = generations.current();
            Ticket ticket = quietlyGet(() -> generation
                    .engine()
                    .screen(requests.of(exchange, generation, null, context, RequestView.Purpose.ANSWERED)));
            return ticket == null
                    ? Mono.empty()
                    : whenDecided(ticket, () -> ticket.isRefused() ? Mono.just(ticket) : Mono.empty());
        });
    }

    public Mono<Void> refuse(ServerWebExchange exchange, Ticket ticket) {
        ExchangeState state = ExchangeState.of(exchange);
        state.claim();
        if (!state.startRefusal()) {
            return Mono.empty();
        }
        quietly(() -> {
            publish(exchange, ticket);
            if (ticket.request() instanceof ExchangeRequest request
                    && request.hasUndeclaredProxy()
                    && ticket.findings().isRefusedByAddress()) {
                notices.refusedBehindProxy(
                        request,
                        ExchangeRequest.generationOf(ticket).settings().client().trustedProxies());
            }
        });
        return refusals.write(exchange, ticket);
    }

    public void quietly(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | LinkageError fault) {
            notices.fault(fault);
        }
    }

    /** Null after a fault. A linkage error counts too: Reactor treats it as fatal, which would hang the request. */
    public <T> @Nullable T quietlyGet(Supplier<@Nullable T> step) {
        try {
            return step.get();
        } catch (RuntimeException | LinkageError fault) {
            notices.fault(fault);
            return null;
        }
    }
}
