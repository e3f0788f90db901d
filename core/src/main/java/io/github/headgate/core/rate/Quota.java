package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Window;

/**
 * One window of one rule.
 *
 * @param name the policy's name, followed by {@code .1}, {@code .2} and so on when it has several windows
 */
public record Quota(String policy, String name, Window window) {}
