package io.github.headgate.internal.webflux;

import io.github.headgate.core.internal.admission.RequestView;
import io.github.headgate.core.internal.override.ClientOverrides;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.filter.UsagePath;
import io.github.headgate.internal.generation.Generation;
import java.util.List;
import java.util.function.Predicate;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebHandler;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Charges the requests that take no route: those that match nothing, and those for a gateway's own controllers.
 *
 * <p>It stands just after the actuator's mappings and asks the later ones itself, so it learns where a request is going
 * without a second lookup, and before anything has handled it.
 */
public final class UnroutedMapping implements HandlerMapping, Ordered, SmartInitializingSingleton {

    private static final int ORDER = -99;

    private final Gatekeeper gatekeeper;
    private final Exemptions exemptions;
    private final Predicate<Object> isRoute;
    private final SingletonSupplier<List<HandlerMapping>> later;

    /** @param isRoute tells the handlers whose requests are decided later, with their route */
    public UnroutedMapping(
            Gatekeeper gatekeeper,
            Exemptions exemptions,
            Predicate<Object> isRoute,
            ObjectProvider<HandlerMapping> mappings) {
        this.gatekeeper = gatekeeper;
        this.exemptions = exemptions;
        this.isRoute = isRoute;
        this.later = SingletonSupplier.of(() -> mappings.orderedStream()
                .dropWhile(mapping -> !mapping.equals(this))
                .skip(1)
                .toList());
    }

    /** Looks the other mappings up, which cannot be done while they are being made, nor on an event loop. */
    @Override
    public void afterSingletonsInstantiated() {
        later.obtain();
    }

    @Override
    public int getOrder() {
        return ORDER;
    }

    @Override
    public Mono<Object> getHandler(ServerWebExchange exchange) {
        Generation generation = gatekeeper.generations.current();
        String usagePath = generation.settings().usage().path();
        if (usagePath != null && UsagePath.isAskedFor(exchange, usagePath) && exemptions.isOnMainPort(exchange)) {
            return Mono.just(new UsagePath(gatekeeper));
        }
        ClientOverrides clients = gatekeeper.generations.state().overrides().clients;
        if (!(generation.limitsUnrouted() || (clients != null && clients.banConsumers()))
                || ExchangeState.of(exchange).isClaimed()
                || exemptions.coverAnyPathOf(exchange)) {
            return Mono.empty();
        }
        return Flux.fromIterable(later.obtain())
                .concatMap(mapping -> mapping.getHandler(exchange))
                .next()
                .switchIfEmpty(Mono.error(() -> new ResponseStatusException(HttpStatus.NOT_FOUND)))
                .onErrorResume(unhandled -> refusal(exchange).switchIfEmpty(Mono.error(unhandled)))
                .flatMap(handler -> isRoute.test(handler)
                        ? Mono.just(handler)
                        : refusal(exchange).defaultIfEmpty(handler));
    }

    private Mono<Object> refusal(ServerWebExchange exchange) {
        return gatekeeper.refusalOfUnrouted(exchange, RequestView.Purpose.SERVE).map(ticket ->
                (WebHandler) same -> gatekeeper.refuse(same, ticket));
    }
}
