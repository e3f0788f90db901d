package io.github.headgate.core.internal.policy;

/** Where a rule keeps its budgets. */
public enum Store {
    LOCAL,
    REDIS
}
