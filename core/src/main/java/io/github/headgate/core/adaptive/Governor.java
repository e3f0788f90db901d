package io.github.headgate.core.adaptive;

import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.signal.Figures;

/**
 * Steers a rate so that latency rests at a target.
 *
 * <p>A queue grows at {@code admitted / served - 1} seconds a second, so the slope of latency says by how much the
 * rate is wrong, and the distance from the target says how much to add or take to get there. One thread steers at a
 * time; any may read.
 */
final class Governor {

    private enum Finding {
        HEALTHY,
        STEERING,
        FAILING
    }

    private static final double SLOPE_GAIN = 0.6;
    private static final double DISTANCE_GAIN = 0.2;
    private static final double DEEPEST_CUT = 0.3;
    private static final double FIRST_BOOST = 0.005;
    private static final double LARGEST_BOOST = 0.25;

    /** Latency that a lower rate did not cure. */
    private volatile double ownLatency;

    private volatile Finding finding = Finding.HEALTHY;
    private volatile double lastLatency;
    private volatile double lastErrorShare;
    private double lastAge;
    private double boost;
    private double capacity;
    private double plateauLatency;
    private double plateauRate;

    double ceiling(AdaptiveOptions options) {
        return Math.max((double) options.latencyThreshold().toNanos(), 3 * ownLatency);
    }

    /** Whether a window should close early. */
    boolean isAlarming(double latency, AdaptiveOptions options) {
        return latency > Math.max(2 * lastLatency, ceiling(options) / 5);
    }

    /** What to multiply the factor by after a window of {@code age} nanoseconds. */
    double change(
            double age, double count, double errorShare, double latency, boolean limited, AdaptiveOptions options) {
        double slope = lastAge == 0 ? 0 : 2 * (latency - lastLatency) / (age + Math.min(lastAge, age + latency));
        lastLatency = latency;
        lastErrorShare = errorShare;
        lastAge = age;
        double tolerated = options.errorThreshold();
        boolean failing = errorShare > tolerated + Math.sqrt(tolerated * (1 - tolerated) / count);
        double rate = count / age;
        double restored = failing ? 1 : learn(latency, rate, options);
        double target = 0.6 * ceiling(options);
        // What a request admitted now will meet, if the queue has gone on growing as it did.
        double foreseen = latency / (1 - Math.max(0, Math.min(0.85, slope)));
        double distance = (target - foreseen) / (latency + age);
        double change =
                1 - (foreseen > ceiling(options) && slope > 0 ? 1.2 : SLOPE_GAIN) * slope + DISTANCE_GAIN * distance;
        if (failing) {
            finding = Finding.FAILING;
            capacity = Math.min(capacity, rate * (1 - errorShare));
            boost = 0;
            change = Math.min(change, 1 - SLOPE_GAIN * (errorShare - tolerated));
        } else if (foreseen < 0.7 * target) {
            finding = Finding.HEALTHY;
            boost = errorShare > tolerated ? 0 : Math.min(LARGEST_BOOST, Math.max(FIRST_BOOST, 1.5 * boost));
            change = 1 + Math.max(0, Math.min(change - 1, 4 * boost)) + boost;
            if (limited && rate < 0.85 * capacity && errorShare <= tolerated) {
                change = Math.sqrt(capacity / rate);
                boost = 0;
            }
        } else {
            finding = Finding.STEERING;
            capacity = rate;
            boost = 0;
            change = limited ? change : Math.min(1, change);
        }
        return restored > 1 ? restored : Math.max(DEEPEST_CUT, Math.min(2, change));
    }

    /**
     * An upstream with a queue serves at its full rate whatever is admitted. If the rate served has fallen and
     * latency has not, there is no queue: the latency is adopted, and the result undoes the cut.
     */
    private double learn(double latency, double rate, AdaptiveOptions options) {
        double own = ownLatency;
        if (latency < own) {
            ownLatency = own + 0.2 * (latency - own);
        }
        if (latency < 0.6 * ceiling(options)) {
            plateauRate = 0;
        } else if (plateauRate == 0 || Math.abs(latency - plateauLatency) > 0.2 * plateauLatency) {
            plateauLatency = latency;
            plateauRate = rate;
        } else if (rate < 0.5 * plateauRate) {
            ownLatency = latency;
            double undo = plateauRate / rate;
            plateauRate = 0;
            boost = LARGEST_BOOST;
            return undo;
        }
        return 1;
    }

    String reason(AdaptiveOptions options) {
        return switch (finding) {
            case HEALTHY -> "upstream is healthy";
            case STEERING ->
                "steering latency of " + Figures.time(lastLatency) + " to " + Figures.time(0.6 * ceiling(options));
            case FAILING ->
                "error rate " + Figures.percent(lastErrorShare) + " is over "
                        + Figures.percent(options.errorThreshold());
        };
    }
}
