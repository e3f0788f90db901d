package io.github.headgate.spi.servlet;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * Names the consumer of a request, in place of the authenticated principal and the configured API keys. The name may be
 * shown to operators, so it must not be a secret.
 *
 * <p><b>Application API.</b>
 */
@FunctionalInterface
public interface ConsumerResolver {

    /** Runs on the request's thread. Null or an exception makes the request anonymous. */
    @Nullable
    String resolve(HttpServletRequest request);
}
