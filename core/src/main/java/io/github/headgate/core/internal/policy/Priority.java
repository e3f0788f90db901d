package io.github.headgate.core.internal.policy;

/** Who is shed first under overload, from last to first. */
public enum Priority {
    CRITICAL,
    NORMAL,
    SHEDDABLE
}
