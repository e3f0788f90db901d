package io.github.headgate.core.policy;

/**
 * The one monotonic clock. Declare a bean of this type to replace it.
 *
 * <p><b>Application API.</b>
 */
@FunctionalInterface
public interface Ticker {

    /** Nanoseconds from an arbitrary origin; only differences have meaning. */
    long read();

    static Ticker system() {
        return System::nanoTime;
    }
}
