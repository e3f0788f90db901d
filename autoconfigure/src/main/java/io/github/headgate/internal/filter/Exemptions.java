package io.github.headgate.internal.filter;

import io.github.headgate.internal.identity.PathReadings;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.server.ServerWebExchange;

/** The requests that no policy touches: the actuator's, and CORS preflights, which Spring answers itself. */
public final class Exemptions implements SmartInitializingSingleton {

    private final ApplicationContext context;
    private final SingletonSupplier<List<String>> actuatorPaths;

    /** @param actuatorPaths those on the main port; one that ends in a slash covers all below it */
    public Exemptions(ApplicationContext context, Supplier<List<String>> actuatorPaths) {
        this.context = context;
        this.actuatorPaths = SingletonSupplier.of(actuatorPaths);
    }

    @Override
    public void afterSingletonsInstantiated() {
        actuatorPaths.obtain();
    }

    /** By its handler, which also tells the health probes that are outside the actuator's path. */
    public static boolean coverHandler(Object handler) {
        Class<?> type = handler instanceof HandlerMethod method ? method.getBeanType() : handler.getClass();
        return type.getName().startsWith("org.springframework.boot.")
                && type.getName().contains(".actuate.");
    }

    /** A separate management port has a context of its own, which inherits the filters of this one. */
    public boolean isOnMainPort(ServerWebExchange exchange) {
        return context.equals(exchange.getApplicationContext());
    }

    public boolean coverAnyPathOf(ServerWebExchange exchange) {
        return !isOnMainPort(exchange) || isPreflight(exchange.getRequest());
    }

    public boolean cover(ServerWebExchange exchange) {
        if (coverAnyPathOf(exchange)) {
            return true;
        }
        return PathReadings.of(exchange.getRequest().getPath().pathWithinApplication()).stream()
                .map(PathContainer::value)
                .allMatch(this::isActuators);
    }

    private boolean isActuators(String path) {
        return actuatorPaths.obtain().stream()
                .anyMatch(exempt -> exempt.endsWith("/") ? path.startsWith(exempt) : path.equals(exempt));
    }

    /** A browser sends no credentials in a preflight, so a request that does could be trying passwords. */
    private static boolean isPreflight(ServerHttpRequest request) {
        return CorsUtils.isPreFlightRequest(request)
                && request.getHeaders().getFirst(HttpHeaders.AUTHORIZATION) == null;
    }
}
