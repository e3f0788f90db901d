package io.github.headgate.internal.actuate;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.CorsEndpointProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.reactive.DefaultCorsProcessor;
import org.springframework.web.server.ServerWebExchange;

/**
 * Tells a request that a page of another site has made. CORS alone is not enough: gateways often allow every origin on every
 * path, for the sake of their APIs.
 */
public final class CrossSiteCheck {

    static final String ALLOWED_ORIGINS = "management.endpoints.web.cors.allowed-origins";

    private final CorsConfiguration allowed = new CorsConfiguration();
    private final @Nullable CorsConfiguration actuators;

    /** The origins that the actuator's own CORS settings name are no other site, but a bare {@code *} names none. */
    public CrossSiteCheck(Environment environment) {
        actuators = Binder.get(environment)
                .bindOrCreate("management.endpoints.web.cors", CorsEndpointProperties.class)
                .toCorsConfiguration();
        allowed.setAllowedOrigins(named(environment, ALLOWED_ORIGINS));
        allowed.setAllowedOriginPatterns(named(environment, "management.endpoints.web.cors.allowed-origin-patterns"));
    }

    private static List<String> named(Environment environment, String property) {
        return Binder.get(environment).bind(property, Bindable.listOf(String.class)).orElseGet(List::of).stream()
                .filter(origin -> !origin.equals(CorsConfiguration.ALL))
                .toList();
    }

    /** Browsers send {@code Sec-Fetch-Site} only to HTTPS and to localhost, but {@code Origin} with every POST. */
    boolean isFromAnotherSite(ServerHttpRequest request) {
        String site = request.getHeaders().getFirst("Sec-Fetch-Site");
        String origin = request.getHeaders().getFirst(HttpHeaders.ORIGIN);
        boolean own = site != null
                ? site.equals("same-origin") || site.equals("none")
                : origin == null
                        || origin.replaceFirst("^https?://", "")
                                .equalsIgnoreCase(request.getURI().getRawAuthority());
        return !own && allowed.checkOrigin(origin) == null;
    }

    /** Adds the headers of the actuator's CORS settings, as it does to its own answers. False if they do not allow the origin. */
    boolean allow(ServerWebExchange exchange) {
        return actuators != null
                && actuators.checkOrigin(exchange.getRequest().getHeaders().getFirst(HttpHeaders.ORIGIN)) != null
                && new DefaultCorsProcessor().process(actuators, exchange);
    }
}
