package io.github.headgate.config;

import java.util.Set;

/** What the application has that some properties depend on. */
public record Surroundings(boolean redisAvailable, Set<String> keyResolverBeans) {}
