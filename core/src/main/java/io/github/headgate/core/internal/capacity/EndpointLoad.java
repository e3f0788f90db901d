package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import io.github.headgate.core.internal.traffic.LimitedEndpointOrClient;

/** What the law knows of one endpoint. */
final class EndpointLoad {

    /** About three calls in four are answered within this multiple of their mean. */
    private static final double PROMPT = 1.3;

    /** A false alarm would refuse a call that cannot wait, so such calls must be late by this share of the patience. */
    private static final double PROVEN_DELAY_SHARE = 1.0 / 9;

    /** More spread than this comes from a mix of calls, and waiting for the slowest of those would delay every alarm. */
    private static final double MOST_SPREAD = 2;

    /** The recent latency follows within about so many calls. */
    private static final double RECENT_CALLS = 16;

    final Endpoint endpoint;
    final Baseline baseline = new Baseline();
    final Patience patience = new Patience(baseline);
    final FailureStreak failures = new FailureStreak();
    CongestionDetector detector = new CongestionDetector();
    long usedAt;

    /** Its calls in flight: all, those that are not {@link TrackedCall#isolated}, and those that hold a place. */
    int inFlight;

    int pooled;
    int counted;

    /** Whether it is under the limit. */
    boolean congested;

    private double recentNanos;

    EndpointLoad(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    void onSent(TrackedCall tracked) {
        inFlight++;
        pooled += tracked.isolated ? 0 : 1;
    }

    void onOutcome(TrackedCall tracked, boolean success, double latency, long allSuccesses, long now) {
        if (tracked.isolated && !success && !failures.isLong()) {
            // Its client is at fault.
            return;
        }
        failures.add(success, tracked.call.client(), latency, tracked.successesBefore, allSuccesses, now);
        if (success || !isPrompt(latency)) {
            recentNanos = recentNanos == 0 ? latency : recentNanos + (latency - recentNanos) / RECENT_CALLS;
        }
    }

    void onEnd(TrackedCall tracked) {
        inFlight--;
        if (tracked.endpointTrial) {
            failures.onTrialEnd();
        }
        pooled -= tracked.isolated ? 0 : 1;
    }

    double recentNanos() {
        return recentNanos;
    }

    boolean isPrompt(double latency) {
        return latency <= PROMPT * baseline.nanos();
    }

    /** The age that its calls in flight commonly reach. Where they vary widely, the slow ones are out for longest. */
    double usualNanos(Call call) {
        if (!baseline.isKnown()) {
            return patience.timeout(call);
        }
        double proof = call.maxWaitNanos() == Call.AUTOMATIC
                ? 0
                : Math.max(0, PROVEN_DELAY_SHARE * patience.likely(call) - (double) call.maxWaitNanos());
        return baseline.nanos() * (1 + Math.min(MOST_SPREAD, baseline.spread())) + proof;
    }

    /** A new detector forgets the calls that hang for good. */
    void endCongestion(double slowdown) {
        congested = false;
        patience.forgetDepartures();
        baseline.scale(slowdown);
        detector = new CongestionDetector();
    }

    /** A flood holds many places, and a dear call holds one for long. Either makes an endpoint heavy. */
    double weight() {
        return (pooled + 1) * baseline.nanos();
    }

    LimitedEndpointOrClient describe(long now) {
        String reason = failures.isActive(now)
                ? FailureStreak.reason()
                : "its latest answers took " + shown(recentNanos) + ", and " + shown(baseline.nanos())
                        + " with no queue";
        return new LimitedEndpointOrClient(LimitedEndpointOrClient.Kind.ENDPOINT, endpoint::label, inFlight, reason);
    }

    private static String shown(double nanos) {
        return Figures.time(Math.max(0, nanos - CapacityLaw.JITTER_NANOS));
    }
}
