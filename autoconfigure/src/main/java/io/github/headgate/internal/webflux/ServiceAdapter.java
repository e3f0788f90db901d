package io.github.headgate.internal.webflux;

import io.github.headgate.core.internal.admission.Ticket;
import io.github.headgate.internal.exchange.ExchangeState;
import io.github.headgate.internal.exchange.Routes;
import io.github.headgate.internal.filter.Exemptions;
import io.github.headgate.internal.filter.Gatekeeper;
import io.github.headgate.internal.filter.UsagePath;
import io.github.headgate.internal.service.ServiceRoutes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.pattern.PathPattern;
import reactor.core.publisher.Mono;

/**
 * Has a WebFlux service's requests decided. It stands before the other handler adapters and delegates to them, since
 * only there is the handler's pattern known while the exchange can still be replaced.
 */
public final class ServiceAdapter implements HandlerAdapter, Ordered, SmartInitializingSingleton {

    private final Gatekeeper gatekeeper;
    private final Exemptions exemptions;
    private final ServiceRoutes routes;
    private final SingletonSupplier<List<HandlerAdapter>> others;

    public ServiceAdapter(
            Gatekeeper gatekeeper,
            Exemptions exemptions,
            ServiceRoutes routes,
            ObjectProvider<HandlerAdapter> adapters) {
        this.gatekeeper = gatekeeper;
        this.exemptions = exemptions;
        this.routes = routes;
        this.others = SingletonSupplier.of(() -> adapters.orderedStream()
                .filter(adapter -> !adapter.equals(this))
                .toList());
    }

    /** The annotated handlers of an application. */
    public static Stream<ServiceRoutes.Handler> handlersIn(ApplicationContext context) {
        return context.getBeanProvider(RequestMappingHandlerMapping.class).stream()
                .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
                .flatMap(mapped -> mapped.getKey().getPatternsCondition().getPatterns().stream()
                        .map(pattern -> new ServiceRoutes.Handler(
                                pattern.getPatternString(),
                                mapped.getKey().getMethodsCondition().getMethods(),
                                mapped.getValue())));
    }

    @Override
    public void afterSingletonsInstantiated() {
        others.obtain();
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public boolean supports(Object handler) {
        return !Exemptions.coverHandler(handler) && adapterOf(handler) != null;
    }

    private @Nullable HandlerAdapter adapterOf(Object handler) {
        return others.obtain().stream()
                .filter(adapter -> adapter.supports(handler))
                .findFirst()
                .orElse(null);
    }

    @Override
    public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
        HandlerAdapter adapter = Objects.requireNonNull(adapterOf(handler));
        ExchangeState state = ExchangeState.of(exchange);
        if (state.isClaimed() || handler instanceof UsagePath || exemptions.coverAnyPathOf(exchange)) {
            return adapter.handle(exchange, handler);
        }
        exchange.getAttributes()
                .put(
                        Routes.VARIABLES,
                        exchange.getAttributeOrDefault(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE, Map.of()));
        PathPattern pattern = exchange.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
        return gatekeeper.pass(
                exchange,
                () -> routes.routeOf(exchange, pattern == null ? null : pattern.getPatternString(), handler),
                onward -> {
                    gatekeeper.beginHandling(onward);
                    Ticket ticket = state.ticket();
                    Mono<HandlerResult> handling = Mono.defer(() -> adapter.handle(onward, handler));
                    return ticket != null && ticket.duties().permits()
                            ? nextTurn(state).then(handling)
                            : handling;
                });
    }

    /**
     * A handler that keeps its event loop busy leaves the other requests unread in their sockets, where no limiter
     * could count them. So it goes behind the loop's other tasks: all that has arrived takes its permit first, and the
     * wait shows as latency.
     */
    private static Mono<Void> nextTurn(ExchangeState state) {
        return Mono.create(turn -> {
            Future<?> task = state.connection.schedule(turn::success, 0);
            turn.onCancel(() -> task.cancel(false));
        });
    }
}
