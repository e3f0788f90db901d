package io.github.headgate.client;

import io.github.headgate.spi.ConsumerResolver;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * The application's own code for naming clients, called so that it can neither fail nor hold up a request.
 *
 * @param keyResolvers by bean name
 * @param onFailure told which resolver failed, and how
 */
public record Resolvers(
        @Nullable ConsumerResolver consumerResolver,
        Map<String, KeyResolver> keyResolvers,
        BiConsumer<String, Throwable> onFailure) {

    private static final Duration PATIENCE = Duration.ofSeconds(1);

    Mono<String> key(String bean, ServerWebExchange exchange) {
        return ask(
                "KeyResolver '" + bean + "'",
                () -> Objects.requireNonNull(keyResolvers.get(bean)).resolve(exchange));
    }

    <T> Mono<T> ask(String who, Supplier<Mono<T>> question) {
        return Mono.defer(() -> {
                    Mono<T> answer = question.get();
                    // A Callable answers on the spot, so it needs no timer.
                    return answer instanceof Callable ? answer : answer.timeout(PATIENCE);
                })
                .onErrorResume(failure -> {
                    onFailure.accept(who, failure);
                    return Mono.empty();
                });
    }
}
