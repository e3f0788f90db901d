package io.github.headgate.core.internal.capacity;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The endpoints that are delayed, and the limit that they share. It lasts from an alarm until the limit is lifted. */
final class Congestion {

    /** The limit is lifted once it has held nothing back for so many times the callers' patience. */
    private static final double CALM_PATIENCES = 1.5;

    /** After calls were lost it stays this long, so that the next burst waits here and not at the upstream. */
    private static final double CALM_PATIENCES_AFTER_LOSS = 15;

    /** An endpoint is heavy from this share of the heaviest one's weight, so that equals rank alike. */
    private static final double HEAVY_SHARE = 0.5;

    final LimitSearch search;
    private final Set<EndpointLoad> endpoints = new LinkedHashSet<>();

    /** The calls that hold a place, the oldest first. Those sent before the limit hold none. */
    private final Set<TrackedCall> counted = new LinkedHashSet<>();

    private @Nullable TrackedCall newest;
    private @Nullable EndpointLoad heaviest;
    private @Nullable EndpointLoad slowest;

    /** All calls to its endpoints. */
    private int inFlight;

    private long heldAt;
    private double patience;

    /** Whether any call was lost, and whether the latest was. */
    private boolean callsLost;

    private boolean lastLost;

    Congestion(LimitSearch search, double patience) {
        this.patience = patience;
        this.search = search;
    }

    void add(EndpointLoad endpoint, long now) {
        endpoints.add(endpoint);
        endpoint.congested = true;
        heldAt = now;
        inFlight += endpoint.pooled;
    }

    void end() {
        List.copyOf(counted).forEach(this::uncount);
        endpoints.forEach(endpoint -> endpoint.endCongestion(search.unqueuedSlowdown()));
    }

    /** Brings the ranking up to date as a call arrives. False if the limit is no longer needed. */
    boolean review(TrackedCall tracked, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        if (tracked.isCongested()) {
            patience = tracked.patienceNanos();
            heaviest = heaviest == null || endpoint.weight() > heaviest.weight() ? endpoint : heaviest;
            boolean slower =
                    slowest == null || slowest.failures.isLong() || endpoint.recentNanos() > slowest.recentNanos();
            slowest = slower ? endpoint : slowest;
        }
        return (double) (now - heldAt) <= (callsLost ? CALM_PATIENCES_AFTER_LOSS : CALM_PATIENCES) * patience;
    }

    boolean isLosingCalls() {
        return lastLost;
    }

    boolean isHeavy(EndpointLoad endpoint) {
        return heaviest == null || endpoint.weight() >= HEAVY_SHARE * heaviest.weight();
    }

    /** Nobody waits for the places of a flooding client, or of a much heavier endpoint, except its own calls. */
    boolean fits(EndpointLoad endpoint, int heldByFlood, int extraPlaces, long now) {
        while (!counted.isEmpty() && counted.iterator().next().isHung(now)) {
            uncount(counted.iterator().next());
        }
        // While all hangs, one more call now and then finds out whether the upstream is back.
        if (newest != null && newest.hasMetSilence(now)) {
            uncount(newest);
        }
        double taken = counted.size() - heldByFlood;
        if (heaviest != null && !isHeavy(endpoint)) {
            // Cheap calls wait behind dear ones, and so hold many places while they use hardly any worker.
            double cost = Math.min(1, endpoint.baseline.nanos() / heaviest.baseline.nanos());
            taken = Math.min(taken, cost * (counted.size() - heaviest.counted));
        }
        if (taken - extraPlaces < search.limit()) {
            return true;
        }
        heldAt = now;
        return false;
    }

    void onSent(TrackedCall tracked) {
        inFlight++;
        counted.add(tracked);
        newest = tracked;
        tracked.endpoint.counted++;
        Objects.requireNonNull(tracked.client).counted++;
        tracked.underLimit = true;
        tracked.filledLimit = counted.size() >= search.limit();
    }

    void onOutcome(TrackedCall tracked, boolean success, double latency, long now) {
        Baseline baseline = tracked.endpoint.baseline;
        boolean lost = !success && tracked.isLost(latency);
        // An error that comes at once cost the upstream nothing.
        boolean costless = latency < 2 * CapacityLaw.JITTER_NANOS;
        // A caller whose time ran out mostly in the gateway says nothing of the upstream.
        boolean leftAfterWaiting = tracked.callerLeft && 2 * latency < (double) tracked.ageNanos(now);
        if (!success && (costless || leftAfterWaiting)) {
            return;
        }
        callsLost |= lost;
        lastLost = lost;
        search.onAnswer(
                new Answer(
                        success ? baseline.nanos() : lost ? 0 : Math.min(baseline.nanos(), latency),
                        baseline.spread(),
                        latency,
                        tracked.patienceNanos(),
                        tracked.underLimit,
                        tracked.filledLimit,
                        Math.max(1, counted.size()),
                        inFlight - counted.size(),
                        slowest == null ? latency : Math.max(1, slowest.recentNanos())),
                now);
    }

    /** For a prompt success, before it is counted. The calls that it leaves behind after a silence hang for good. */
    void onSuccess(long now) {
        while (!counted.isEmpty() && counted.iterator().next().hasMetSilence(now)) {
            uncount(counted.iterator().next());
        }
    }

    void onEnd(TrackedCall tracked) {
        inFlight--;
        uncount(tracked);
    }

    private void uncount(TrackedCall tracked) {
        if (counted.remove(tracked)) {
            tracked.endpoint.counted--;
            Objects.requireNonNull(tracked.client).counted--;
        }
    }

    int inFlight() {
        return inFlight;
    }

    int counted() {
        return counted.size();
    }
}
