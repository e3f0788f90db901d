package io.github.headgate.core.internal.adaptive;

import java.time.Duration;

/**
 * One factor at one moment.
 *
 * @param backoff how much longer the upstream has asked to be left alone
 */
public record FactorState(double factor, double errorRate, double latencyMs, Duration backoff, String reason) {

    /** @param share of the factor that it has at rest */
    static String healthyAt(double share) {
        return share < 1 ? "the upstream is well again, and the limits are rising" : "upstream is healthy";
    }
}
