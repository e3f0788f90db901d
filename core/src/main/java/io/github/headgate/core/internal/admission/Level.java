package io.github.headgate.core.internal.admission;

/** Where a policy is attached, most specific first. */
public enum Level {
    CONSUMER,
    ROUTE,
    SERVICE,
    LISTENER,
    GLOBAL
}
