package io.github.headgate.benchmarks.micro;

/** A limiter with one budget for each key. */
interface KeyedLimiter {

    /** The decision, with all that the response headers need. */
    Object check(String key);

    boolean admits(String key);

    long keysHeld();
}
