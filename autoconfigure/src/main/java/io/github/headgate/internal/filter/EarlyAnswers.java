package io.github.headgate.internal.filter;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.internal.exchange.ExchangeState;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Charges what another filter, usually Spring Security, answers before any route or handler sees it, and keeps an address
 * that has spent its budget that way from having more passwords checked.
 *
 * <p>Such an answer may be written at once, left for the server to complete, or raised as an error, so all three are
 * watched. Over the limit it becomes a refusal: otherwise a 401 would still tell a wrong password from a right one.
 */
public final class EarlyAnswers {

    private static final List<String> HEADERS_OF_THE_OLD_ANSWER = List.of(
            HttpHeaders.WWW_AUTHENTICATE,
            HttpHeaders.LOCATION,
            HttpHeaders.CONTENT_TYPE,
            HttpHeaders.CONTENT_LENGTH,
            HttpHeaders.CONTENT_ENCODING);

    private final Gatekeeper gatekeeper;
    private final Exemptions exemptions;
    private final RecentAuthFailures recentFailures;

    /** Spares a gateway in which no filter ever answers the look at {@link #recentFailures}. */
    private volatile boolean anyFailure;

    public EarlyAnswers(Gatekeeper gatekeeper, Exemptions exemptions) {
        this.gatekeeper = gatekeeper;
        this.exemptions = exemptions;
        this.recentFailures = gatekeeper.authFailures;
    }

    /**
     * For a request that no other filter has seen yet, so that a banned address cannot even try passwords. Null for
     * nearly all. Otherwise it gives a ticket if the request is refused.
     */
    public @Nullable Mono<Ticket> refusalAtTheEdge(ServerWebExchange exchange) {
        ClientOverrides clients = gatekeeper.generations.state().overrides().clients;
        if (clients != null && Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> isBanned(clients, exchange)))) {
            return gatekeeper.refusalOfUnrouted(exchange, RequestView.Purpose.ANSWERED);
        }
        return gatekeeper.generations.current().limitsUnrouted() ? refusalOfGuesser(exchange) : null;
    }

    private boolean isBanned(ClientOverrides clients, ServerWebExchange exchange) {
        return clients.banOf(gatekeeper.read(exchange).clientAddress(), null) != null && !exemptions.cover(exchange);
    }

    /** Null unless the address has been stopped lately. The ticket comes only if it is over a limit now. */
    private @Nullable Mono<Ticket> refusalOfGuesser(ServerWebExchange exchange) {
        if (!anyFailure || !Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> failedLately(exchange)))) {
            return null;
        }
        return gatekeeper
                .refusalIfOverLimit(exchange)
                .doOnNext(ticket -> recentFailures.note(ticket.request().address()));
    }

    private boolean failedLately(ServerWebExchange exchange) {
        return recentFailures.areAny()
                && recentFailures.include(gatekeeper.read(exchange).address())
                && !exemptions.cover(exchange);
    }

    /** Goes on with {@code answer} unless the request is undecided and over its limit; then {@code unsent} is released. */
    public Mono<Void> chargeThen(
            ServerWebExchange exchange, Publisher<? extends DataBuffer> unsent, Supplier<Mono<Void>> answer) {
        if (ExchangeState.of(exchange).isClaimed()
                || !Boolean.TRUE.equals(gatekeeper.quietlyGet(() -> noteIfStopped(exchange)))) {
            return answer.get();
        }
        return gatekeeper
                .refusalOfUnrouted(exchange, RequestView.Purpose.ANSWERED)
                .map(ticket -> {
                    HEADERS_OF_THE_OLD_ANSWER.forEach(
                            name -> exchange.getResponse().getHeaders().put(name, List.of()));
                    return Flux.from(unsent)
                            .take(1)
                            .doOnNext(buffer -> DataBufferUtils.release(buffer))
                            .onErrorComplete()
                            .then(gatekeeper.refuse(exchange, ticket));
                })
                .defaultIfEmpty(Mono.defer(answer))
                .flatMap(Function.identity());
    }

    /** Whether an undecided request is one that policies may touch. */
    private boolean noteIfStopped(ServerWebExchange exchange) {
        if (exchange.getResponse().isCommitted() || exemptions.cover(exchange)) {
            return false;
        }
        recentFailures.note(gatekeeper.read(exchange).address());
        anyFailure = true;
        return true;
    }
}
