package io.github.headgate.core.policy;

/** Where a rule keeps its budgets. */
public enum Store {
    LOCAL,
    REDIS
}
