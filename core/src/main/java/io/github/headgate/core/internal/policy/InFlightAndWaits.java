package io.github.headgate.core.internal.policy;

import io.github.headgate.core.internal.hold.InFlightOptions;
import java.time.Duration;
import java.util.List;

/**
 * A policy's {@code in-flight} limits, and how long its requests may wait for their turn.
 *
 * @param ruleWaits the {@code max-wait} of each rate limit, in their order; empty if none has one
 */
public record InFlightAndWaits(List<Duration> ruleWaits, List<InFlightOptions> inFlight) {

    public static final InFlightAndWaits NONE = new InFlightAndWaits(List.of(), List.of());
}
