package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import org.jspecify.annotations.Nullable;

/** One call on its way through the {@link CapacityLaw}, from its claim on a permit to its end. */
public final class TrackedCall {

    /** The rest of the callers' patience is left for the upstream. */
    private static final double WAIT_SHARE = 0.75;

    private final CapacityLaw law;
    final Call call;
    final EndpointLoad endpoint;

    /** Whether its endpoint or its client fails while others succeed. It then has no part in the limit. */
    final boolean isolated;

    private final long arrivedAt;

    /** From when it is sent until it succeeds or is released, so that a long body does not count as a queue. */
    private boolean inFlight;

    boolean callerLeft;

    // Set when it is sent.
    ClientLoads.@Nullable Client client;
    boolean endpointTrial;
    boolean clientTrial;
    long successesBefore;
    double promptNanos;
    CongestionDetector.@Nullable Entry atEndpoint;
    CongestionDetector.@Nullable Entry overall;

    /** Whether it was sent under the limit, in which of its endpoint's congestions, and into the last free place. */
    boolean counted;

    int episode;
    boolean filledLimit;

    /** The calls to congested endpoints that were then in flight, itself included. */
    int level;

    TrackedCall(CapacityLaw law, Call call, EndpointLoad endpoint, boolean isolated, long now) {
        this.law = law;
        this.call = call;
        this.endpoint = endpoint;
        this.isolated = isolated;
        this.arrivedAt = now;
    }

    /** Null unless the law's limit applies to it. */
    @Nullable
    Congestion congestion() {
        return isolated ? null : endpoint.congestion;
    }

    /** Whether the law's limit applies to it. */
    public boolean isCongested() {
        return congestion() != null;
    }

    public boolean hasHeavyEndpoint() {
        Congestion congestion = congestion();
        return congestion != null && congestion.isHeavy(endpoint);
    }

    public boolean hasFloodingClient() {
        ClientLoads.Client flooding = law.floodingClient();
        return flooding != null && flooding.id == call.client();
    }

    /** Whether its endpoint or its client only fails, and already has its few trial calls in flight. */
    public boolean isCutOff(long now) {
        return law.isCutOff(this, now);
    }

    /** Whether there is room under the limit, with {@code extraPlaces} for its rank. */
    public boolean fits(int extraPlaces, long now) {
        Congestion congestion = congestion();
        ClientLoads.Client flooding = law.floodingClient();
        int heldByFlood = flooding == null || flooding.id == call.client() ? 0 : flooding.counted;
        return congestion == null || congestion.fits(endpoint, heldByFlood, extraPlaces, now);
    }

    public long maxWaitNanos() {
        return (long) (WAIT_SHARE * patienceNanos());
    }

    public long baselineNanos() {
        return (long) endpoint.baseline.nanos();
    }

    public long ageNanos(long now) {
        return now - arrivedAt;
    }

    public void onSent(long now) {
        inFlight = true;
        law.onSent(this, now);
    }

    public void onOutcome(Outcome outcome, long latencyNanos, long now) {
        law.onOutcome(this, outcome, (double) Math.max(0, latencyNanos) + CapacityLaw.JITTER_NANOS, now);
        if (outcome == Outcome.SUCCESS) {
            onEnd();
        }
    }

    /** Its caller left, while it waited or after it was sent, and that is evidence of how long callers wait. */
    public void onCallerGaveUp(long now) {
        callerLeft = true;
        endpoint.onCallerGaveUp(call, (double) ageNanos(now));
    }

    /** Its caller left after it was sent, but that says nothing of other callers. */
    public void onLoneDeparture(long elapsedNanos, long now) {
        law.onLoneDeparture(this, (double) elapsedNanos, now);
    }

    public void onEnd() {
        if (inFlight) {
            inFlight = false;
            law.onEnd(this);
        }
    }

    /** Whether a call that failed after this time was given up on, and so may still occupy the upstream. */
    boolean isLost(double latency) {
        return callerLeft || (latency > promptNanos && 2 * latency > patienceNanos());
    }

    double patienceNanos() {
        return endpoint.patienceNanos(call);
    }
}
