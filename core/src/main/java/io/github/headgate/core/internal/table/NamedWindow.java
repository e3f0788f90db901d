package io.github.headgate.core.internal.table;

import io.github.headgate.core.internal.policy.Window;

/**
 * One window of one rule.
 *
 * @param name the policy's name, followed by {@code .1}, {@code .2} and so on when it has several windows
 */
public record NamedWindow(String policy, String name, Window window) {}
