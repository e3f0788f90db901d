package io.github.headgate.benchmarks.overload.scenario;

import java.util.List;
import java.util.random.RandomGenerator;

/** When a stream's requests come. Times are seconds. */
public sealed interface Arrivals {

    /** The time of the arrival with this index, given that of the one before; infinite if there is none. */
    double next(int index, double previous, RandomGenerator random);

    record Poisson(Schedule rate) implements Arrivals {
        @Override
        public double next(int index, double previous, RandomGenerator random) {
            double from = previous;
            while (Double.isFinite(from)) {
                double arrival = from + random.nextExponential() / rate.at(from);
                double change = rate.nextChangeAfter(from);
                if (arrival < change) {
                    return arrival;
                }
                from = change;
            }
            return from;
        }
    }

    /** The first is at time 0. */
    record Periodic(double every) implements Arrivals {
        @Override
        public double next(int index, double previous, RandomGenerator random) {
            return index * every;
        }
    }

    /** Recorded calls, in order of arrival. */
    record Trace(List<Entry> entries) implements Arrivals {

        public record Entry(double arrival, double work) {}

        @Override
        public double next(int index, double previous, RandomGenerator random) {
            return index < entries.size() ? entries.get(index).arrival() : Double.POSITIVE_INFINITY;
        }
    }
}
