package io.github.headgate.benchmarks.overload.scenario;

import java.util.Locale;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;

/** How service times spread around their mean. */
public enum Shape {
    LOGNORMAL,
    HEAVY,
    /** One request in ten is 91 times slower than the rest. */
    BIMODAL,
    /** Within about 2% of the mean, like a mock that sleeps. */
    STEADY;

    /** A multiple of the mean. */
    double draw(RandomGenerator random) {
        return switch (this) {
            case LOGNORMAL -> lognormal(random, 0.5);
            case STEADY -> lognormal(random, 0.02);
            case HEAVY -> lognormal(random, 1.2);
            case BIMODAL -> lognormal(random, 0.5) * (random.nextInt(10) == 0 ? 9.1 : 0.1);
        };
    }

    /** The 99th percentile of {@link #draw}. */
    public double tail() {
        RandomGenerator random = new SplittableRandom(0);
        return DoubleStream.generate(() -> draw(random)).limit(500_000).sorted().toArray()[495_000];
    }

    static double lognormal(RandomGenerator random, double sigma) {
        return Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2);
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
