package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;

/** What the law knows of one endpoint. */
final class EndpointLoad {

    /** About six in seven calls are answered within this multiple of their mean. */
    private static final double PROMPT = 1.5;

    /** Callers are assumed to be patient for so many latencies where the gateway has no timeout. */
    private static final double ASSUMED_PATIENCE = 40;

    private static final double LEAST_ASSUMED_PATIENCE_NANOS = 2e9;

    /** A timeout beyond so many latencies, and beyond ten seconds, is a formality and not the callers' patience. */
    private static final double MOST_PATIENCE = 100;

    private static final double PLAUSIBLE_PATIENCE_NANOS = 10e9;

    /** The recent latency and the time at which callers leave follow within about so many calls. */
    private static final double RECENT_CALLS = 16;

    final Endpoint endpoint;
    final Baseline baseline = new Baseline();
    final CongestionDetector detector = new CongestionDetector();
    final FailureStreak failures = new FailureStreak();
    int inFlight;

    /** Whether its calls count against the limit. */
    boolean congested;

    /** Those in flight that do. */
    int counted;

    /** When the limit last held back one of its calls. */
    long heldAt;

    /** When the first call since its last prompt answer was due; meaningful while {@link #awaited}. */
    long dueAt;

    boolean awaited;
    long usedAt;
    private double recentNanos;
    private double leaveAfterNanos = Double.POSITIVE_INFINITY;

    EndpointLoad(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    double promptNanos() {
        return PROMPT * baseline.nanos();
    }

    double recentNanos() {
        return recentNanos;
    }

    void addLatency(double latency) {
        recentNanos = recentNanos == 0 ? latency : recentNanos + (latency - recentNanos) / RECENT_CALLS;
    }

    /** How long callers are thought to wait for an answer: the timeout, or less if they are seen to leave sooner. */
    double patienceNanos(Call call) {
        double usual = baseline.nanos();
        double stated = call.timeoutNanos() > 0
                ? Math.min((double) call.timeoutNanos(), Math.max(PLAUSIBLE_PATIENCE_NANOS, MOST_PATIENCE * usual))
                : Math.max(LEAST_ASSUMED_PATIENCE_NANOS, ASSUMED_PATIENCE * usual);
        return Math.min(stated, leaveAfterNanos);
    }

    /** Only departures under congestion count, since a few callers are always impatient. */
    void onCallerGaveUp(Call call, double elapsed) {
        if (congested) {
            double patience = patienceNanos(call);
            leaveAfterNanos = patience + (elapsed - patience) / RECENT_CALLS;
        }
    }

    void endCongestion() {
        congested = false;
        awaited = false;
        leaveAfterNanos = Double.POSITIVE_INFINITY;
        detector.restart();
    }

    /** How much of the upstream's time it takes: a flood holds many places, and a dear call holds one for long. */
    double weight() {
        return (counted + 1) * recentNanos;
    }
}
