package io.github.headgate.core.admission;

import io.github.headgate.core.policy.Policy;

/** A policy at the most specific place where a request meets it. */
public record Attached(Policy policy, Level level) {}
