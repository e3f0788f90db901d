package io.github.headgate.core.admission;

/** Where a policy is attached, most specific first. */
public enum Level {
    CONSUMER,
    ROUTE,
    SERVICE,
    LISTENER,
    GLOBAL
}
