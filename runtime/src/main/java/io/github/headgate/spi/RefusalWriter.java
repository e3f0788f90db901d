package io.github.headgate.spi;

import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Writes the body of a refusal, in place of the problem document. A gRPC caller gets its status instead.
 *
 * <p><b>Application API.</b>
 */
@FunctionalInterface
public interface RefusalWriter {

    /** The status and the rate-limit headers are already set. If this fails, the refusal goes out with no body. */
    Mono<Void> write(ServerWebExchange exchange, Refusal refusal);
}
