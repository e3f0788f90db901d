package io.github.headgate.core.concurrency;

/** Turns samples into a limit and a reason. It has no clock, and its limiter's lock guards it. */
sealed interface LimitLaw permits AimdLaw, CapacityLaw, FixedLaw {

    int limit();

    /** Why the limit last moved. */
    String reason();

    void onSample(Sample sample, long now);

    /** A request was shed while {@code spare} places under the limit were kept for more deserving ones. */
    default void onShed(int spare) {}
}
