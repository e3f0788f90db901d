package io.github.headgate.core.internal.adaptive;

import java.time.Duration;

/**
 * One factor at one moment.
 *
 * @param backoff how much longer the upstream has asked to be left alone
 */
public record FactorState(double factor, double errorRate, double latencyMs, Duration backoff, String reason) {

    public static final String HEALTHY = "upstream is healthy";
}
