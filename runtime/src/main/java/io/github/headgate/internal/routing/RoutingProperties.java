package io.github.headgate.internal.routing;

import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.Mistake;
import io.github.headgate.internal.settings.Server;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindResult;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;

/** Reads a gateway's own properties, with none of its classes. */
public final class RoutingProperties {

    private RoutingProperties() {}

    /** How long the gateway waits for an upstream, unless a route says otherwise; null if for ever. */
    public static @Nullable Duration timeout(Environment environment, Server server) {
        return first(environment, server.timeoutProperties().stream(), Bindable.of(Duration.class))
                .orElse(null);
    }

    static <T> Optional<T> bind(Environment environment, Server server, String name, Bindable<T> type) {
        return first(environment, server.gatewayPrefixes().stream().map(prefix -> prefix + "." + name), type);
    }

    private static <T> Optional<T> first(Environment environment, Stream<String> names, Bindable<T> type) {
        try {
            return names.map(name -> Binder.get(environment).bind(name, type))
                    .filter(BindResult::isBound)
                    .map(BindResult::get)
                    .findFirst();
        } catch (BindException failure) {
            throw new InvalidConfigurationException(List.of(new Mistake(
                    failure.getName().toString(),
                    null,
                    "The gateway cannot read this: "
                            + NestedExceptionUtils.getMostSpecificCause(failure).getMessage(),
                    failure.getOrigin() == null ? null : failure.getOrigin().toString())));
        }
    }
}
