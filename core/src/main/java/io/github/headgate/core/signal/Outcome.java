package io.github.headgate.core.signal;

/** How one attempt at an upstream ended. */
public enum Outcome {
    SUCCESS,
    ERROR
}
