package io.github.headgate.spi;

import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Hears of each refusal before it is written.
 *
 * <p><b>Application API.</b>
 */
@FunctionalInterface
public interface RejectionListener {

    /** Must not block. It is awaited for at most a second, and its failure changes nothing. */
    Mono<Void> onRejection(ServerWebExchange exchange, Refusal refusal);
}
