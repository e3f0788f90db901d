package io.github.headgate.internal.exchange;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Flux;

/** The routes of one kind of application, and what its routing leaves in an exchange. */
public interface Routes {

    /** Where the adapters leave the variables of the matched pattern, as a map. */
    String VARIABLES = Routes.class.getName() + ".variables";

    /** One route, for warnings and look-ups. */
    interface Listed {

        RouteBinding binding();

        /** What a request to it is bound to, or null if the request is not for this route. It may block. */
        @Nullable
        RouteBinding match(ServerWebExchange exchange);

        /** Whether it tests nothing but the path, and these if they are known. */
        boolean isSure(boolean methodKnown, boolean hostKnown);

        /** False if its patterns alone rule the path out. */
        default boolean mayTake(RequestPath path) {
            List<String> patterns = binding().facts.paths();
            return patterns.isEmpty()
                    || patterns.stream()
                            .anyMatch(pattern -> PathPatternParser.defaultInstance
                                    .parse(pattern)
                                    .matches(path.pathWithinApplication()));
        }

        default boolean hasFilters() {
            return false;
        }

        default Stream<String> warnings() {
            return Stream.empty();
        }
    }

    /** As they are now, in the order in which they are tried. */
    Flux<Listed> all();

    /** How long an upstream is waited for, unless its route says otherwise; null if for ever. */
    default @Nullable Duration defaultTimeout() {
        return null;
    }

    /** The very path that the routing saw. */
    default PathContainer pathOf(ServerWebExchange exchange) {
        return exchange.getRequest().getPath();
    }

    default Map<String, String> variablesOf(ServerWebExchange exchange) {
        return exchange.getAttributeOrDefault(VARIABLES, Map.of());
    }

    /** What the routing has left in place of a request whose body it has consumed; null if it has not. */
    default @Nullable ServerHttpRequest cachedRequestOf(ServerWebExchange exchange) {
        return null;
    }
}
