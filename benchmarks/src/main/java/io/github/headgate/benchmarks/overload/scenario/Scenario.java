package io.github.headgate.benchmarks.overload.scenario;

import java.util.List;

/**
 * Streams of requests and the upstream that they go to.
 *
 * @param skip callers born before this second are not scored
 * @param leave whether callers disconnect at their deadline
 * @param tries how often a caller tries in all
 */
public record Scenario(
        String name,
        double seconds,
        double skip,
        UpstreamModel upstream,
        boolean leave,
        int tries,
        List<RequestStream> streams) {

    /** The sum of the Poisson streams' highest rates. */
    public double peakRate() {
        return streams.stream()
                .mapToDouble(stream -> stream.arrivals() instanceof Arrivals.Poisson poisson
                        ? poisson.rate().most()
                        : 0)
                .sum();
    }
}
