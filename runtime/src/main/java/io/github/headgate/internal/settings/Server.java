package io.github.headgate.internal.settings;

import java.util.List;
import java.util.stream.Collectors;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** The kinds of application that Headgate runs in. */
public enum Server {
    WEBFLUX_GATEWAY("the WebFlux gateway"),
    MVC_GATEWAY("the MVC gateway"),
    WEBFLUX_SERVICE("a WebFlux service"),
    MVC_SERVICE("a servlet service");

    private final String phrase;

    Server(String phrase) {
        this.phrase = phrase;
    }

    /** Whether it serves requests itself, and has no upstream. */
    public boolean isService() {
        return this == WEBFLUX_SERVICE || this == MVC_SERVICE;
    }

    /** What comes before the application's own paths: empty, or with a leading slash and no trailing one. */
    public String basePath(Environment environment) {
        List<String> properties = this == WEBFLUX_GATEWAY || this == WEBFLUX_SERVICE
                ? List.of("spring.webflux.base-path")
                : List.of("server.servlet.context-path", "spring.mvc.servlet.path");
        return properties.stream()
                .map(property -> environment.getProperty(property, "").strip())
                .map(path -> StringUtils.trimTrailingCharacter(path.startsWith("/") ? path : "/" + path, '/'))
                .collect(Collectors.joining());
    }

    /** Where a gateway's routes are declared. The first is today's, and Spring Cloud 2025.0 also reads the second. */
    public List<String> gatewayPrefixes() {
        return switch (this) {
            case WEBFLUX_GATEWAY -> List.of("spring.cloud.gateway.server.webflux", "spring.cloud.gateway");
            case MVC_GATEWAY -> List.of("spring.cloud.gateway.server.webmvc", "spring.cloud.gateway.mvc");
            default -> List.of();
        };
    }

    /** The properties that bound a gateway's wait for its upstreams, today's first. */
    public List<String> timeoutProperties() {
        return this == MVC_GATEWAY
                ? List.of("spring.http.clients.read-timeout", "spring.http.client.read-timeout")
                : gatewayPrefixes().stream()
                        .map(prefix -> prefix + ".httpclient.response-timeout")
                        .toList();
    }

    @Override
    public String toString() {
        return phrase;
    }
}
