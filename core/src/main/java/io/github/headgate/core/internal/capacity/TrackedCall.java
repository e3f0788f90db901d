package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.signal.Outcome;
import org.jspecify.annotations.Nullable;

/** One call on its way through the {@link CapacityLaw}, from its claim on a permit to its end. */
public final class TrackedCall {

    /** The other half of the callers' patience is left for the upstream. */
    private static final double WAIT_SHARE = 0.5;

    private final CapacityLaw law;
    final Call call;
    final EndpointLoad endpoint;
    ClientLoads.@Nullable Client client;

    /** From when it is sent until it succeeds or is released. A response's body keeps no worker from other calls. */
    boolean inFlight;

    /** Whether it was sent under the limit, and how many were then in flight under it. */
    boolean counted;

    int countedLevel;
    boolean filledLimit;

    /** Its numbers in the two detectors, or {@link CapacityLaw#UNWATCHED}, and how many each had in flight. */
    long number = CapacityLaw.UNWATCHED;

    long overallNumber = CapacityLaw.UNWATCHED;
    int level;
    int overallLevel;
    double promptNanos;

    TrackedCall(CapacityLaw law, Call call, EndpointLoad endpoint) {
        this.law = law;
        this.call = call;
        this.endpoint = endpoint;
    }

    /** Whether the law's limit applies to it. */
    public boolean isCongested() {
        return endpoint.congested;
    }

    public boolean hasHeavyEndpoint() {
        return law.isHeavy(endpoint);
    }

    public boolean hasHeavyClient() {
        return law.isFlooding(call.client());
    }

    /** Whether its endpoint or its client only fails, and already has its few trial calls in flight. */
    public boolean isCutOff(long now) {
        return law.isCutOff(this, now);
    }

    /** Whether there is room under the limit, with {@code extraPlaces} for its rank. */
    public boolean fits(int extraPlaces, long now) {
        return law.fits(this, extraPlaces, now);
    }

    public long maxWaitNanos() {
        return (long) (WAIT_SHARE * patienceNanos());
    }

    public void onSent(long now) {
        law.onSent(this, now);
    }

    public void onOutcome(Outcome outcome, long latencyNanos, long now) {
        law.onOutcome(this, outcome, latencyNanos, now);
    }

    public void onCallerGaveUp(long elapsedNanos) {
        endpoint.onCallerGaveUp(call, (double) elapsedNanos);
    }

    public void onEnd() {
        law.onEnd(this);
    }

    double patienceNanos() {
        return endpoint.patienceNanos(call);
    }
}
