package io.github.headgate.internal.exchange;

import io.github.headgate.internal.routing.DeclaredRoute;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.RequestPath;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;

/** A route that is matched by what is declared of it, for a server whose own predicates need a live request. */
public record ListedRoute(DeclaredRoute declared, RouteBinding binding) implements Routes.Listed {

    public ListedRoute(DeclaredRoute declared) {
        this(declared, new RouteBinding(declared.route()));
    }

    @Override
    public @Nullable RouteBinding match(ServerWebExchange exchange) {
        ServerHttpRequest request = exchange.getRequest();
        Map<String, String> variables = declared.match(
                request.getMethod().name(),
                Objects.requireNonNullElse(request.getURI().getHost(), ""),
                request::getPath);
        if (variables == null) {
            return null;
        }
        exchange.getAttributes().put(Routes.VARIABLES, variables);
        return binding;
    }

    @Override
    public boolean mayTake(RequestPath path) {
        return declared.paths().stream().allMatch(any -> any.stream().anyMatch(pattern -> pattern.matches(path)));
    }

    @Override
    public boolean isSure(boolean methodKnown, boolean hostKnown) {
        return declared.otherPredicates().isEmpty()
                && (methodKnown || declared.methods().isEmpty())
                && (hostKnown || declared.hosts().isEmpty());
    }
}
