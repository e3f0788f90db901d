package io.github.headgate.core.internal.law;

/** Turns samples into a limit and a reason. It has no clock, and its limiter's lock guards it. */
public interface LimitLaw {

    int limit();

    /** Why the limit last moved. */
    String reason();

    void onSample(Sample sample, long now);

    /** A request was shed while {@code spare} places under the limit were kept for more deserving ones. */
    default void onShed(int spare) {}
}
