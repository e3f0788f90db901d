package io.github.headgate.core.internal.override;

/**
 * One key's budget or count, which an operator can reset and then restore. Its methods block, and fail without the
 * store.
 */
public interface Refill {

    /** The key as operators see it. */
    String key();

    /** Tells whether the key had spent anything. */
    boolean reset();

    /** Adds back what {@link #reset} took, less what would have refilled since. */
    void undo();
}
