package io.github.headgate.spi;

import reactor.core.publisher.Mono;

/**
 * Finds the consumers that are not in the configuration, in place of {@code headgate.directory.url}. Headgate caches the
 * answers, and calls these methods on threads of its own, up to 64 at a time, so they may block.
 *
 * <p>An empty answer means that there is no such consumer. An error, or no answer within two seconds, means that nobody
 * knows: a consumer that was found before then keeps working.
 *
 * <p><b>Application API.</b>
 */
@FunctionalInterface
public interface ConsumerDirectory {

    /** Finds the owner of an API key, by the SHA-256 of the key's UTF-8 bytes in lower-case hex. */
    Mono<ConsumerProfile> findByKey(String keySha256);

    /** Finds a consumer by the name of an authenticated principal, or by one from the {@link ConsumerResolver}. If you implement it, a name that it does not find gets 403 under {@code require-consumer}. */
    default Mono<ConsumerProfile> findByPrincipal(String name) {
        return Mono.empty();
    }

    /** Finds a group by the name that a consumer's profile or a token's {@code group-claim} gives. */
    default Mono<ConsumerProfile> findGroup(String name) {
        return Mono.empty();
    }
}
