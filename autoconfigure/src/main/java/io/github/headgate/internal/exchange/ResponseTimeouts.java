package io.github.headgate.internal.exchange;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.RouteMetadataUtils;

/** Finds how long the gateway waits for a route's upstream, by the same rules as its routing filter. */
public final class ResponseTimeouts {

    private ResponseTimeouts() {}

    /** Zero if it waits for ever. A route's own value is in milliseconds, and a negative one switches the default off. */
    public static long nanosOf(Route route, @Nullable Duration gatewayDefault) {
        Object own = route.getMetadata().get(RouteMetadataUtils.RESPONSE_TIMEOUT_ATTR);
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
