package io.github.headgate.benchmarks.overload;

import java.util.Locale;
import java.util.random.RandomGenerator;

/** How service times spread around their mean. */
enum Shape {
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

    private static double lognormal(RandomGenerator random, double sigma) {
        return Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2);
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
