package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.traffic.Call;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Learns the baselines of the endpoints that are under no limit, and raises the alarm when some are congested.
 *
 * <p>Each endpoint has a {@link CongestionDetector}. One more watches all calls together, and so sees congestion that
 * is spread over many endpoints, none of which has enough calls to show it.
 */
final class CongestionWatch {

    /** A delay of up to this share of the callers' patience is harmless, and sets no limit. */
    private static final double HARMLESS_SHARE = 1.0 / 12;

    /** A false alarm would refuse a call that cannot wait, so such calls must really be late by this share. */
    private static final double PROVEN_DELAY_SHARE = 2 * HARMLESS_SHARE;

    /**
     * The endpoints that are congested, and the work that was done in the {@code nanos} that showed it.
     *
     * @param bypassed whether some calls pass the queue by, so that prompt answers refute nothing
     */
    record Alarm(List<EndpointLoad> endpoints, double work, double nanos, boolean bypassed) {}

    private final EndpointLoads endpoints;
    private final CongestionDetector overall = new CongestionDetector();

    CongestionWatch(EndpointLoads endpoints) {
        this.endpoints = endpoints;
    }

    /** Asked as a call arrives; null if all is well. */
    @Nullable
    Alarm check(TrackedCall tracked, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        if (!endpoint.baseline.isKnown()) {
            return null;
        }
        double baseline = endpoint.baseline.nanos();
        double tolerable = tolerableNanos(tracked);
        if (endpoint.ramp.isComplete()) {
            return new Alarm(List.of(endpoint), 0, 0, true);
        }
        if (endpoint.detector.isCongested(tolerable, now)) {
            return alarm(List.of(endpoint), endpoint.detector, baseline, now);
        }
        if (overall.isCongested(tolerable, now)) {
            return alarm(
                    endpoints.all().stream().filter(each -> each.isOverdue(now)).toList(), overall, baseline, now);
        }
        return null;
    }

    private static double tolerableNanos(TrackedCall tracked) {
        double baseline = tracked.endpoint.baseline.nanos();
        return baseline + Math.max(baseline, HARMLESS_SHARE * tracked.patienceNanos());
    }

    private @Nullable Alarm alarm(List<EndpointLoad> congested, CongestionDetector witness, double baseline, long now) {
        overall.restart();
        return congested.isEmpty()
                ? null
                : new Alarm(congested, witness.recentSuccesses() * baseline, witness.recentNanos(now), false);
    }

    /** Whether calls are piling up at an endpoint that is under no limit, and so may be what delays the others. */
    boolean isCrowded() {
        return endpoints.all().stream().anyMatch(each -> each.congestion == null && each.detector.isCrowded());
    }

    /** Watches these endpoints again. Together they may have {@code harmless} in flight without a new alarm. */
    void resume(Set<EndpointLoad> freed, int harmless, double slowdown) {
        overall.restart();
        overall.acceptAsUsual(harmless, slowdown);
        for (EndpointLoad endpoint : freed) {
            endpoint.detector.acceptAsUsual(harmless / freed.size(), slowdown);
            endpoint.acceptSlowdown(slowdown);
            endpoint.ramp.restart();
        }
    }

    void onSent(TrackedCall tracked, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        long maxWait = tracked.call.maxWaitNanos();
        if (maxWait != Call.AUTOMATIC) {
            tracked.promptNanos += Math.max(0, PROVEN_DELAY_SHARE * tracked.patienceNanos() - (double) maxWait);
        }
        long dueAt = now + (long) tracked.promptNanos;
        tracked.atEndpoint = endpoint.detector.onSent(dueAt, now);
        if (endpoint.baseline.isKnown()) {
            tracked.overall = overall.onSent(dueAt, now);
            endpoint.expectAnswerBy(dueAt);
        }
    }

    void onOutcome(TrackedCall tracked, boolean success, double latency) {
        EndpointLoad endpoint = tracked.endpoint;
        if (tracked.atEndpoint == null) {
            return;
        }
        if (success && !endpoint.baseline.isKnown()) {
            endpoint.detector.restart();
        }
        // The first calls of all belong to the baseline even if they end after an alarm.
        boolean unqueued = endpoint.congestion == null || endpoint.congestion.isInitial() || tracked.overall == null;
        if (success && unqueued) {
            endpoint.baseline.add(latency, tracked.atEndpoint.number(), tracked.atEndpoint.level());
        }
        boolean prompt = latency <= Math.max(tracked.promptNanos, endpoint.promptNanos());
        if (prompt) {
            endpoint.onPromptAnswer();
        }
        endpoint.detector.onAnswer(tracked.atEndpoint, success, prompt);
        if (success && latency > tolerableNanos(tracked)) {
            endpoint.ramp.onDelayedSuccess(latency);
        } else if (!success && tracked.isLost(latency)) {
            endpoint.ramp.onLost(latency);
        }
        if (tracked.overall != null) {
            overall.onAnswer(tracked.overall, success, prompt);
        }
    }

    void onEnd(TrackedCall tracked) {
        if (tracked.atEndpoint != null) {
            tracked.endpoint.detector.onEnd();
        }
        if (tracked.overall != null) {
            overall.onEnd();
        }
    }
}
