package io.github.headgate.internal.routing;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds how long the gateway waits for a route's upstream, by the same rules as its routing filter. */
public final class ResponseTimeouts {

    private ResponseTimeouts() {}

    /** Zero if it waits for ever. A route's own value is in milliseconds, and a negative one switches the default off. */
    public static long nanosOf(RouteFacts route, @Nullable Duration gatewayDefault) {
        Object own = route.metadata().get("response-timeout");
        if (own != null) {
            try {
                long millis = own instanceof Number number ? number.longValue() : Long.parseLong(own.toString());
                return TimeUnit.MILLISECONDS.toNanos(Math.max(0, millis));
            } catch (NumberFormatException ignoredByTheGateway) {
                // The default applies.
            }
        }
        return gatewayDefault == null ? 0 : gatewayDefault.toNanos();
    }
}
