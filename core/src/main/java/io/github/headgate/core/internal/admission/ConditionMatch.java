package io.github.headgate.core.internal.admission;

/** How a request meets a condition, when an upstream could read its path or method in more than one way. */
public enum ConditionMatch {
    NO_READING,
    /** Enough for a limit to apply, but not for an exemption or a privilege. */
    SOME_READINGS,
    EVERY_READING;

    public static ConditionMatch of(boolean holds) {
        return holds ? EVERY_READING : NO_READING;
    }

    public ConditionMatch and(ConditionMatch other) {
        return compareTo(other) < 0 ? this : other;
    }

    public ConditionMatch not() {
        return this == SOME_READINGS ? this : of(this == NO_READING);
    }
}
