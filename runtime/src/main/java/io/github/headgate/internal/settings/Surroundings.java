package io.github.headgate.internal.settings;

import java.util.Set;

/** The beans that some properties need: a store for {@code store: redis}, and those that {@code resolver:} names. */
public record Surroundings(boolean redisAvailable, Set<String> keyResolverBeans) {}
