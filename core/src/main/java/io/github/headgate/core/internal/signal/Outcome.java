package io.github.headgate.core.internal.signal;

/** How one attempt at an upstream ended. */
public enum Outcome {
    SUCCESS,
    ERROR
}
