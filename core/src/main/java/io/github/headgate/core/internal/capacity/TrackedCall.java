package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.WaitTimes;
import org.jspecify.annotations.Nullable;

/** One call on its way through the {@link CapacityLaw}, from its claim on a permit to its end. */
public final class TrackedCall {

    /** Few callers need their answer within so many baselines. */
    private static final double HARMLESS_BASELINES = 6;

    /** Refusing at once throws away the calls that wait, so overload must have lasted so many times the patience. */
    private static final double LASTING_PATIENCES = 5;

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
    boolean inSlowStart;
    long successesBefore;
    private long sentAt;
    CongestionDetector.@Nullable Entry atEndpoint;
    CongestionDetector.@Nullable Entry overall;

    /** Whether it was sent under the limit, and into the last free place. */
    boolean underLimit;

    boolean filledLimit;

    TrackedCall(CapacityLaw law, Call call, EndpointLoad endpoint, boolean isolated, long now) {
        this.law = law;
        this.call = call;
        this.endpoint = endpoint;
        this.isolated = isolated;
        this.arrivedAt = now - call.queuedNanos();
    }

    /** Null unless the law's limit applies to it. */
    @Nullable
    Congestion congestion() {
        return isolated || !endpoint.congested ? null : law.congestion();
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
        return congestion == null
                ? law.fitsSlowStart(this, now)
                : congestion.fits(endpoint, heldByFlood, extraPlaces, now);
    }

    public WaitTimes waitTimes() {
        Patience patience = endpoint.patience;
        double useful = patience.longest(call);

        return new WaitTimes(
                (long) patience.timeout(call), (long) useful, (long) Math.min(useful / 2, harmlessNanos()), (long)
                        Math.min(LASTING_PATIENCES * patienceNanos(), patience.plausible()));
    }

    private double harmlessNanos() {
        return Math.max(Patience.HARMLESS_SHARE * patienceNanos(), HARMLESS_BASELINES * endpoint.baseline.nanos());
    }

    /** Whether the upstream has answered nothing at all for twice a harmless wait since this call was sent. */
    boolean hasMetSilence(long now) {
        return law.successes == successesBefore && (double) (now - sentAt) > 2 * harmlessNanos();
    }

    /** With no timeout a call may hang for ever. It then gives up its place, so that a recovery is noticed. */
    boolean isHung(long now) {
        return call.timeoutNanos() == 0 && (double) (now - sentAt) > patienceNanos();
    }

    /** Whether an answer now would not be prompt, counting any wait in the gateway. */
    public boolean isLate(long now) {
        return !endpoint.isPrompt((double) ageNanos(now));
    }

    long ageNanos(long now) {
        return now - arrivedAt;
    }

    public void onSent(long now) {
        inFlight = true;
        sentAt = now;
        law.onSent(this, now);
    }

    public void onOutcome(Outcome outcome, long latencyNanos, long now) {
        law.onOutcome(this, outcome, (double) Math.max(0, latencyNanos) + CapacityLaw.JITTER_NANOS, now);
        if (outcome == Outcome.SUCCESS) {
            onEnd(now);
        }
    }

    /** Its caller left, while it waited or after it was sent, and that is evidence of how long callers wait. */
    public void onCallerGaveUp(long now) {
        callerLeft = true;
        // A few callers are always impatient, so only departures under congestion count.
        if (endpoint.congested) {
            endpoint.patience.onCallerGaveUp(call, (double) ageNanos(now));
        }
    }

    /** Its caller left after it was sent, but that says nothing of other callers. */
    public void onLoneDeparture(long elapsedNanos, long now) {
        law.onLoneDeparture(this, (double) elapsedNanos, now);
    }

    public void onEnd(long now) {
        if (inFlight) {
            inFlight = false;
            law.onEnd(this, now);
        }
    }

    /** Whether a call that failed after this time was given up on, and so may still occupy the upstream. */
    boolean isLost(double latency) {
        return callerLeft || (!endpoint.isPrompt(latency) && 2 * latency > patienceNanos());
    }

    /** Most callers are thought to wait this long. */
    public double patienceNanos() {
        return endpoint.patience.likely(call);
    }
}
