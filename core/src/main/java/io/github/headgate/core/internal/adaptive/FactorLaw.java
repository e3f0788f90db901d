package io.github.headgate.core.internal.adaptive;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.signal.Outcome;

/** Moves a factor. A law has no clock, takes no lock and allocates nothing but its reason. */
sealed interface FactorLaw permits CapacityFactorLaw, EwmaLaw {

    double factor(AdaptiveOptions options);

    void set(double factor);

    /** The means already hold this outcome. */
    void onOutcome(Outcome outcome, long latencyNanos, long now, MovingAverages means, AdaptiveOptions options);

    default void onLimited() {}

    /** Why the factor is where it is. */
    String reason(MovingAverages means, AdaptiveOptions options);
}
