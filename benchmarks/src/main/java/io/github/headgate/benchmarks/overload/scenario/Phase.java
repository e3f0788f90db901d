package io.github.headgate.benchmarks.overload.scenario;

import io.github.headgate.core.internal.signal.Figures;

/** A stretch of time with one load and one capacity. */
public record Phase(double seconds, double arrivals, int workers, double serviceMs) {

    public Phase {
        if (!(seconds > 0 && arrivals > 0 && workers > 0 && serviceMs > 0)) {
            throw new IllegalArgumentException("every number of a phase must be above 0");
        }
    }

    static Phase parse(String text) {
        String[] parts = text.split(":", -1);
        if (parts.length != 4) {
            throw new IllegalArgumentException("'" + text + "' is not seconds:arrivals:workers:service-ms");
        }
        return new Phase(
                Double.parseDouble(parts[0]),
                Double.parseDouble(parts[1]),
                Integer.parseInt(parts[2]),
                Double.parseDouble(parts[3]));
    }

    /** Requests a second. */
    double capacity() {
        return workers * 1000 / serviceMs;
    }

    String format() {
        return Figures.rounded(seconds) + ":" + Figures.rounded(arrivals) + ":" + workers + ":"
                + Figures.rounded(serviceMs);
    }
}
