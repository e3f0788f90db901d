package io.github.headgate.core.internal.capacity;

import java.util.LinkedHashSet;
import java.util.List;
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

    /** So many prompt answers in a row, while most earlier calls are still out, show that those are in no queue. */
    private static final int OVERTAKING_ANSWERS = 3;

    /** An error that comes within this share of the baseline cost the upstream nothing, and is not measured. */
    private static final double QUICK_ERROR_SHARE = 1.0 / 3;

    /** A limit that overload keeps full holds a call back far more often than once in so many latencies. */
    private static final double SLACK_LATENCIES = 8;

    private final LimitSearch search;
    private final boolean initial;
    private final Set<EndpointLoad> endpoints = new LinkedHashSet<>();
    private @Nullable EndpointLoad heaviest;
    private @Nullable EndpointLoad slowest;

    /** The endpoints' calls in flight, and those of them that were sent under the limit. Only the latter count. */
    private int inFlight;

    private int counted;
    private long heldAt;
    private boolean callsLost;
    private int overtaking;

    /** An {@code initial} one stands for a stated {@code initial-limit}, and covers every endpoint. */
    Congestion(LimitSearch search, boolean initial) {
        this.search = search;
        this.initial = initial;
    }

    void add(EndpointLoad endpoint, long now) {
        endpoints.add(endpoint);
        endpoint.congestion = this;
        endpoint.heldAt = now;
        heldAt = now;
        inFlight += endpoint.pooled;
        overtaking = 0;
    }

    private void remove(EndpointLoad endpoint) {
        endpoints.remove(endpoint);
        inFlight -= endpoint.pooled;
        counted -= endpoint.counted;
        heaviest = null;
        slowest = null;
        endpoint.endCongestion();
    }

    void end() {
        List.copyOf(endpoints).forEach(this::remove);
    }

    /** Brings the ranking up to date as a call arrives. False if the limit is no longer needed. */
    boolean review(TrackedCall tracked, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        if (initial && endpoint.congestion == null) {
            add(endpoint, now);
        }
        double calm = (callsLost ? CALM_PATIENCES_AFTER_LOSS : CALM_PATIENCES) * tracked.patienceNanos();
        if (endpoint.congestion == null) {
            // Congested endpoints that get no more calls must not keep the limit for ever.
            return inFlight > 0 || (double) (now - heldAt) <= CALM_PATIENCES_AFTER_LOSS * tracked.patienceNanos();
        }
        if ((double) (now - heldAt) > calm && !search.isAtInitialLimit()) {
            return false;
        }
        if ((double) (now - endpoint.heldAt) > calm && endpoint.isPrompt() && endpoints.size() > 1 && !initial) {
            remove(endpoint);
        } else if (!tracked.isolated) {
            heaviest = heaviest == null || endpoint.weight() > heaviest.weight() ? endpoint : heaviest;
            boolean slower = slowest == null || slowest.failures.isLong() || endpoint.isSlowerThan(slowest);
            slowest = slower ? endpoint : slowest;
        }
        return true;
    }

    /** Whether the limit has held nothing back while calls of this latency were replaced many times over. */
    boolean isSlack(double latency, long now) {
        return !initial && (double) (now - heldAt) > SLACK_LATENCIES * latency;
    }

    boolean isHeavy(EndpointLoad endpoint) {
        return heaviest == null || endpoint.weight() >= HEAVY_SHARE * heaviest.weight();
    }

    /** Nobody waits for the places of a flooding client, or of a much heavier endpoint, except its own calls. */
    boolean fits(EndpointLoad endpoint, int heldByFlood, int extraPlaces, long now) {
        double taken = counted - heldByFlood;
        if (heaviest != null && !isHeavy(endpoint)) {
            // Cheap calls wait behind dear ones, and so hold many places while they use hardly any worker.
            double cost = Math.min(1, endpoint.baseline.nanos() / heaviest.baseline.nanos());
            taken = Math.min(taken, cost * (counted - heaviest.counted));
        }
        if ((search.isAtInitialLimit() ? counted : taken - extraPlaces) < search.limit()) {
            return true;
        }
        endpoint.heldAt = now;
        heldAt = now;
        return false;
    }

    void onSent(TrackedCall tracked) {
        inFlight++;
        counted++;
        tracked.endpoint.counted++;
        tracked.counted = true;
        tracked.level = inFlight;
        tracked.episode = tracked.endpoint.episode;
        tracked.filledLimit = counted >= search.limit();
    }

    void onOutcome(TrackedCall tracked, boolean success, double latency, long now) {
        Baseline baseline = tracked.endpoint.baseline;
        if (!success
                && latency - CapacityLaw.JITTER_NANOS
                        < QUICK_ERROR_SHARE * baseline.nanos() + CapacityLaw.JITTER_NANOS) {
            return;
        }
        boolean prompt = latency <= tracked.promptNanos;
        boolean lost = !success && tracked.isLost(latency);
        callsLost |= lost;
        if (success && tracked.counted) {
            overtaking = prompt && endpoints.size() == 1 && search.isMostlyUndrained(inFlight - counted)
                    ? overtaking + 1
                    : 0;
        }
        search.onAnswer(
                new CallResult(
                        success ? baseline.nanos() : lost ? 0 : Math.min(baseline.nanos(), latency),
                        baseline.spread(),
                        latency,
                        tracked.patienceNanos(),
                        success && tracked.counted,
                        tracked.level,
                        tracked.filledLimit),
                new Load(inFlight, inFlight - counted, slowest == null ? latency : slowest.recentNanos(), now));
    }

    void onEnd(TrackedCall tracked) {
        inFlight--;
        if (tracked.counted && tracked.episode == tracked.endpoint.episode) {
            tracked.endpoint.counted--;
            counted--;
        }
    }

    /** Above 0 if there was no queue after all: the upstream has become slower by this factor, or some calls hang. */
    double falseAlarmSlowdown() {
        return overtaking >= OVERTAKING_ANSWERS ? 1 : search.falseAlarmSlowdown();
    }

    /** A number in flight that has turned out to be no sign of trouble, or 0. */
    int harmlessInFlight() {
        return falseAlarmSlowdown() > 0 ? inFlight : search.isSlowerUnderLoad() ? search.limit() : 0;
    }

    LimitSearch search() {
        return search;
    }

    Set<EndpointLoad> endpoints() {
        return endpoints;
    }

    boolean isInitial() {
        return initial;
    }

    int inFlight() {
        return inFlight;
    }

    int counted() {
        return counted;
    }
}
