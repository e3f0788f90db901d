package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.signal.Figures;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import io.github.headgate.core.internal.traffic.LimitedEndpointOrClient;
import org.jspecify.annotations.Nullable;

/** What the law knows of one endpoint. */
final class EndpointLoad {

    /** About three calls in four are answered within this multiple of their mean. */
    private static final double PROMPT = 1.3;

    /** Where the gateway has no timeout, callers are assumed to wait so many baselines, and at least two seconds. */
    private static final double ASSUMED_PATIENCE = 40;

    private static final double LEAST_ASSUMED_PATIENCE_NANOS = 2e9;

    /** A timeout beyond so many baselines, and beyond ten seconds, is a formality and not the callers' patience. */
    private static final double MOST_PATIENCE = 300;

    private static final double PLAUSIBLE_PATIENCE_NANOS = 10e9;

    /** The recent latency follows within about so many calls. */
    private static final double RECENT_CALLS = 16;

    /** Patience follows within about so many departures, since each one after that is a call lost. */
    private static final double RECENT_DEPARTURES = 4;

    final Endpoint endpoint;
    final Baseline baseline = new Baseline();
    final CongestionDetector detector = new CongestionDetector();
    final TimeoutRamp ramp = new TimeoutRamp();
    final FailureStreak failures = new FailureStreak();
    long usedAt;

    /** Its calls in flight: all, those that are not {@link TrackedCall#isolated}, and those sent under the limit. */
    int inFlight;

    int pooled;
    int counted;

    /** Null while it is under no limit. */
    @Nullable
    Congestion congestion;

    /** How many congestions it has left, so that a call from an earlier one is not taken off the present count. */
    int episode;

    /** When the limit last held back one of its calls. */
    long heldAt;

    /** Whether it has been sent a call since its last prompt answer, and when that was due. */
    private boolean awaited;

    private long dueAt;
    private double recentNanos;
    private double slowdown = 1;
    private double leaveAfterNanos = Double.POSITIVE_INFINITY;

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
        slowdown = success && latency < baseline.nanos() ? 1 : slowdown;
        if (success || latency > tracked.promptNanos) {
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

    void expectAnswerBy(long time) {
        dueAt = awaited ? dueAt : time;
        awaited = true;
    }

    void onPromptAnswer() {
        awaited = false;
    }

    boolean isOverdue(long now) {
        return congestion == null && awaited && pooled > 0 && now - dueAt > 0;
    }

    double promptNanos() {
        return PROMPT * slowdown * baseline.nanos();
    }

    /** After a false alarm, calls that are slower by this factor count as prompt, until one is as quick as before. */
    void acceptSlowdown(double factor) {
        slowdown = Math.max(slowdown, factor);
    }

    double recentNanos() {
        return recentNanos;
    }

    boolean isPrompt() {
        return recentNanos < promptNanos();
    }

    boolean isSlowerThan(EndpointLoad other) {
        return recentNanos > other.recentNanos;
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
    void onCallerGaveUp(Call call, double afterNanos) {
        if (congestion != null) {
            double patience = patienceNanos(call);
            leaveAfterNanos = patience + (afterNanos - patience) / RECENT_DEPARTURES;
        }
    }

    void endCongestion() {
        congestion = null;
        episode++;
        counted = 0;
        awaited = false;
        leaveAfterNanos = Double.POSITIVE_INFINITY;
        detector.restart();
    }

    /** A flood holds many places, and a dear call holds one for long. Either makes an endpoint heavy. */
    double weight() {
        return (counted + 1) * baseline.nanos();
    }

    LimitedEndpointOrClient describe(long now) {
        String reason = failures.isActive(now)
                ? FailureStreak.reason()
                : "its calls take " + shown(recentNanos) + ", and " + shown(baseline.nanos()) + " with no queue";
        return new LimitedEndpointOrClient(LimitedEndpointOrClient.Kind.ENDPOINT, endpoint::label, inFlight, reason);
    }

    private static String shown(double nanos) {
        return Figures.time(Math.max(0, nanos - CapacityLaw.JITTER_NANOS));
    }
}
