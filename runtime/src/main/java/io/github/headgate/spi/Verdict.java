package io.github.headgate.spi;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/**
 * What Headgate decided, kept in the exchange under {@link #ATTRIBUTE} whenever a policy applied.
 *
 * <p><b>Application API.</b>
 *
 * @param policy the policy that refused, or the most specific that would have; null when allowed
 */
public record Verdict(Result result, @Nullable String policy) {

    public static final String ATTRIBUTE = "headgate.decision";

    public enum Result {
        ALLOWED,
        LIMITED,
        SHED,
        /** Allowed, but a dry run would have refused it. */
        WOULD_REJECT;

        private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

        /** The spelling in meters and traces. */
        public String label() {
            return label;
        }
    }

    public static Optional<Verdict> of(ServerWebExchange exchange) {
        return Optional.ofNullable(exchange.getAttribute(ATTRIBUTE));
    }
}
