package io.github.headgate.core.internal.concurrency;

/** Turns samples into a limit on all permits, and a reason. It has no clock, and its limiter's lock guards it. */
sealed interface LimitLaw permits AimdLaw, FixedLaw {

    int limit();

    /** Why the limit last moved. */
    String reason();

    void onSample(Sample sample, long now);

    /** A caller has given up after this long. An error is reported as well. */
    default void onCallerGaveUp(long elapsedNanos, long now) {}
}
