package io.github.headgate.spi;

import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Names the consumer of a request, in place of the authenticated principal and the configured API keys. The name may be
 * shown to operators, so it must not be a secret.
 *
 * <p><b>Application API.</b>
 */
@FunctionalInterface
public interface ConsumerResolver {

    /** Must not block. Empty, an error or no answer within a second makes the request anonymous. */
    Mono<String> resolve(ServerWebExchange exchange);
}
