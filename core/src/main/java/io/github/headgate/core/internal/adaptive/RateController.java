package io.github.headgate.core.internal.adaptive;

import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.signal.Figures;

/**
 * Steers a rate so that latency rests at a target.
 *
 * <p>A queue grows at {@code admitted / served - 1} seconds a second, so the slope of latency says by how much the
 * rate is wrong, and the distance from the target says how much to add or take to get there. One thread steers at a
 * time; any may read.
 */
final class RateController {

    private enum Finding {
        HEALTHY,
        STEERING,
        FAILING
    }

    /** The target's share of the ceiling, which leaves room for the swings of a queue. */
    private static final double TARGET_SHARE = 0.6;

    /** Under this share of the target the queue is as good as empty, and says nothing of how much more fits. */
    private static final double HEALTHY_SHARE = 0.7;

    /** The ceiling is at least this multiple of the upstream's own latency, which no rate can lower. */
    private static final double OWN_LATENCY_ROOM = 3;

    /** The share of the rate's error that one window corrects. The slope is noisy, so all of it would overshoot. */
    private static final double SLOPE_GAIN = 0.6;

    /** Over the ceiling it is not enough to stop the queue from growing. */
    private static final double URGENT_SLOPE_GAIN = 1.2;

    /** Well under the slope's gain, so that latency nears the target without swinging. */
    private static final double DISTANCE_GAIN = 0.2;

    /** A slope of 1 would foresee an endless wait. */
    private static final double STEEPEST_SLOPE = 0.85;

    /** The bounds of one window's change, so that one odd window does limited harm. */
    private static final double DEEPEST_CUT = 0.3;

    private static final double LARGEST_RISE = 2;

    /** A healthy rate rises by a boost that starts small, as capacity may be near, and grows while all stays well. */
    private static final double FIRST_BOOST = 0.005;

    private static final double BOOST_GROWTH = 1.5;
    private static final double LARGEST_BOOST = 0.25;

    /** An empty queue is always far from the target, so that distance counts for at most so many boosts. */
    private static final double DISTANCE_BOOSTS = 4;

    /** A rate under this share of what the upstream has served before goes halfway back at once. */
    private static final double FAR_BELOW_CAPACITY = 0.85;

    /** Latency that has doubled is alarming from this share of the ceiling; below it, jitter doubles it too. */
    private static final double ALARMING_SHARE = 0.2;

    /** Latency that moves by less than this share has stayed where it was. */
    private static final double PLATEAU_WIDTH = 0.2;

    /** How far one quick window lowers the upstream's own latency, so that a lucky one does not undo it. */
    private static final double OWN_LATENCY_GAIN = 0.2;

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
        return Math.max((double) options.latencyThreshold().toNanos(), OWN_LATENCY_ROOM * ownLatency);
    }

    private double target(AdaptiveOptions options) {
        return TARGET_SHARE * ceiling(options);
    }

    /** Whether a window should close early. */
    boolean isAlarming(double latency, AdaptiveOptions options) {
        return latency > Math.max(2 * lastLatency, ALARMING_SHARE * ceiling(options));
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
        double target = target(options);
        // What a request admitted now will meet, if the queue has gone on growing as it did.
        double foreseen = latency / (1 - Math.max(0, Math.min(STEEPEST_SLOPE, slope)));
        double distance = (target - foreseen) / (latency + age);
        double change = 1
                - (foreseen > ceiling(options) && slope > 0 ? URGENT_SLOPE_GAIN : SLOPE_GAIN) * slope
                + DISTANCE_GAIN * distance;
        if (failing) {
            finding = Finding.FAILING;
            capacity = Math.min(capacity, rate * (1 - errorShare));
            boost = 0;
            change = Math.min(change, 1 - SLOPE_GAIN * (errorShare - tolerated));
        } else if (foreseen < HEALTHY_SHARE * target) {
            finding = Finding.HEALTHY;
            boost = errorShare > tolerated ? 0 : Math.min(LARGEST_BOOST, Math.max(FIRST_BOOST, BOOST_GROWTH * boost));
            change = 1 + Math.max(0, Math.min(change - 1, DISTANCE_BOOSTS * boost)) + boost;
            if (limited && rate < FAR_BELOW_CAPACITY * capacity && errorShare <= tolerated) {
                change = Math.sqrt(capacity / rate);
                boost = 0;
            }
        } else {
            finding = Finding.STEERING;
            capacity = rate;
            boost = 0;
            change = limited ? change : Math.min(1, change);
        }
        return restored > 1 ? restored : Math.max(DEEPEST_CUT, Math.min(LARGEST_RISE, change));
    }

    /**
     * An upstream with a queue serves at its full rate whatever is admitted. If the rate served has fallen and
     * latency has not, there is no queue: the latency is adopted, and the result undoes the cut.
     */
    private double learn(double latency, double rate, AdaptiveOptions options) {
        double own = ownLatency;
        if (latency < own) {
            ownLatency = own + OWN_LATENCY_GAIN * (latency - own);
        }
        if (latency < target(options)) {
            plateauRate = 0;
        } else if (plateauRate == 0 || Math.abs(latency - plateauLatency) > PLATEAU_WIDTH * plateauLatency) {
            plateauLatency = latency;
            plateauRate = rate;
        } else if (rate < plateauRate / 2) {
            ownLatency = latency;
            double undo = plateauRate / rate;
            plateauRate = 0;
            boost = LARGEST_BOOST;
            return undo;
        }
        return 1;
    }

    String reason(double factor, AdaptiveOptions options) {
        return switch (finding) {
            case HEALTHY -> FactorState.healthyAt(factor / options.clamp(1));
            case STEERING ->
                "steering latency of " + Figures.time(lastLatency) + " to " + Figures.time(target(options));
            case FAILING ->
                "error rate " + Figures.percent(lastErrorShare) + " is over "
                        + Figures.percent(options.errorThreshold());
        };
    }
}
