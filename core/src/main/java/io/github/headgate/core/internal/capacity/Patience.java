package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.traffic.Call;

/**
 * What is known of how long the callers of one endpoint wait for an answer, in nanoseconds. A timeout is only an upper
 * bound: callers often need their answer in a fraction of it, and stay connected all the same.
 */
final class Patience {

    /** Few callers need their answer within this share of the time that most would wait. */
    static final double HARMLESS_SHARE = 0.1;

    /** Where the gateway has no timeout, the proxies and clients around it commonly have this one. */
    private static final double ASSUMED_TIMEOUT_NANOS = 60e9;

    /** And callers are then assumed to wait so many baselines, and at least two seconds. */
    private static final double ASSUMED_BASELINES = 40;

    private static final double LEAST_ASSUMED_NANOS = 2e9;

    /** A timeout beyond so many baselines, and beyond ten seconds, is probably a formality. */
    private static final double PLAUSIBLE_BASELINES = 300;

    private static final double PLAUSIBLE_NANOS = 10e9;

    /** It follows within about so many departures, since each one after that is a call lost. */
    private static final double RECENT_DEPARTURES = 4;

    private final Baseline baseline;
    private double leaveAfter = Double.POSITIVE_INFINITY;

    Patience(Baseline baseline) {
        this.baseline = baseline;
    }

    double timeout(Call call) {
        return call.timeoutNanos() > 0
                ? (double) call.timeoutNanos()
                : Math.max(ASSUMED_TIMEOUT_NANOS, ASSUMED_BASELINES * baseline.nanos());
    }

    /** No caller waits longer than this. */
    double longest(Call call) {
        return Math.min(timeout(call), leaveAfter);
    }

    /** Most callers are thought to wait this long. */
    double likely(Call call) {
        return Math.min(
                longest(call),
                call.timeoutNanos() > 0
                        ? plausible()
                        : Math.max(LEAST_ASSUMED_NANOS, ASSUMED_BASELINES * baseline.nanos()));
    }

    double plausible() {
        return Math.max(PLAUSIBLE_NANOS, PLAUSIBLE_BASELINES * baseline.nanos());
    }

    void onCallerGaveUp(Call call, double afterNanos) {
        double likely = likely(call);
        leaveAfter = likely + (afterNanos - likely) / RECENT_DEPARTURES;
    }

    void forgetDepartures() {
        leaveAfter = Double.POSITIVE_INFINITY;
    }
}
