package io.github.headgate.internal.settings;

import java.util.Map;
import java.util.Set;

/**
 * What the application has that some properties depend on.
 *
 * @param redisAvailable whether there is a store for {@code store: redis}
 * @param keyResolverBeans those that {@code resolver:} may name
 * @param servletContainer whether its server is one, such as Tomcat, and not Reactor Netty
 * @param annotated the policies that {@code @Limited} names, each with one class or method that does
 */
public record Surroundings(
        Server server,
        boolean redisAvailable,
        Set<String> keyResolverBeans,
        boolean servletContainer,
        Map<String, String> annotated) {}
