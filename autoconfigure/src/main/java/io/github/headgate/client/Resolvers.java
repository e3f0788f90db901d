package io.github.headgate.client;

import io.github.headgate.spi.ConsumerResolver;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;

/**
 * The application's own beans that name clients.
 *
 * @param keyResolvers by bean name
 * @param onFailure told which resolver failed, and how
 */
public record Resolvers(
        @Nullable ConsumerResolver consumerResolver,
        Map<String, KeyResolver> keyResolvers,
        BiConsumer<String, Throwable> onFailure) {}
