package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.LimitedEndpointOrClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sets no limit until calls pile up at the upstream. Then it limits only the endpoints that are delayed, to the least
 * number in flight that gets the most done.
 *
 * <ol>
 *   <li><b>Start.</b> The first calls go in a {@link SlowStart}, and give each endpoint a {@link Baseline}.
 *   <li><b>Watch.</b> Each endpoint has a {@link CongestionDetector}. One more watches all calls together, and so sees
 *       a queue that is spread over many quiet endpoints.
 *   <li><b>Limit.</b> The congested endpoints share one limit ({@link Congestion}), which a {@link LimitSearch} finds.
 *   <li><b>Lift.</b> Once the limit has held nothing back for a while, there is none again.
 * </ol>
 *
 * <p>Apart from this, an endpoint or a client whose calls all fail gets a few at a time ({@link FailureStreak}).
 */
public final class CapacityLaw {

    /** Added to every latency, so that the jitter of a very quick upstream is not taken for a queue. */
    static final double JITTER_NANOS = 1e6;

    /** A failing endpoint or client may have so many calls in flight, which is enough to notice a recovery at once. */
    private static final int TRIAL_CALLS = 8;

    /** While others wait for the upstream, it gets at most this share of their limit. */
    private static final double TRIAL_SHARE = 0.1;

    private final EndpointLoads endpoints = new EndpointLoads();
    private final ClientLoads clients = new ClientLoads();
    private final SlowStart slowStart;

    /** An {@code initial-limit} other than the default also holds for calls that cannot wait. */
    private final boolean initialLimitStated;

    private CongestionDetector overall = new CongestionDetector();
    private AdaptiveConcurrencyLimitOptions options;

    /** Null while there is no limit. */
    private @Nullable Congestion congestion;

    long successes;

    public CapacityLaw(AdaptiveConcurrencyLimitOptions options) {
        this.options = options;
        int unstated = AdaptiveConcurrencyLimitOptions.defaults(AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY)
                .initialLimit();
        initialLimitStated = options.initialLimit() != options.clamp(unstated);
        slowStart = new SlowStart(options.initialLimit());
    }

    /** Keeps all that has been learned. */
    public void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        options = fresh;
        if (congestion != null) {
            congestion.search.reconfigure(fresh);
        }
    }

    /** A call has arrived. This is when a limit is set or lifted. */
    public TrackedCall track(Call call, long now) {
        EndpointLoad endpoint = endpoints.of(call.endpoint(), now);
        ClientLoads.Client failing = clients.failing(call);
        boolean isolated = endpoint.failures.isOwnFault(call.client())
                || (failing != null
                        && failing.failures.isOwnFault(call.endpoint().id()));
        TrackedCall tracked = new TrackedCall(this, call, endpoint, isolated, now);
        if (congestion != null && !congestion.review(tracked, now)) {
            congestion.end();
            congestion = null;
            overall = new CongestionDetector();
        }
        if (congestion == null && !isolated) {
            watch(tracked, now);
        }
        return tracked;
    }

    private void watch(TrackedCall tracked, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        double baseline = endpoint.baseline.nanos();
        // A queue of up to one baseline is harmless too.
        double tolerable = baseline + Math.max(baseline, Patience.HARMLESS_SHARE * tracked.patienceNanos());
        if (overall.isCongested(tolerable, now)) {
            congest(each -> each.detector.isOverdue(now), tracked, now);
        } else if (endpoint.detector.isCongested(tolerable, now)
                || (slowStart.isFull() && endpoint.detector.isAlwaysLate())) {
            congest(endpoint::equals, tracked, now);
        }
    }

    /**
     * A flood of dear calls delays the cheap ones before its own are due, so an endpoint that surges is limited too.
     * Others join later, as their answers show that they are in the same queue.
     */
    private void congest(Predicate<EndpointLoad> isDelayed, TrackedCall latest, long now) {
        List<EndpointLoad> delayed = endpoints.all().stream()
                .filter(each ->
                        isDelayed.test(each) || (each.baseline.isSurge(each.pooled) && !each.detector.isBypassed(now)))
                .toList();
        overall = new CongestionDetector();
        int pile = delayed.stream().mapToInt(each -> each.pooled).sum();
        if (pile == 0) {
            return;
        }
        congestion = new Congestion(new LimitSearch(options, pile, slowStart.isFull(), now), latest.patienceNanos());
        for (EndpointLoad endpoint : delayed) {
            congestion.add(endpoint, now);
        }
    }

    @Nullable
    Congestion congestion() {
        return congestion;
    }

    /** A slow start would refuse the bursts of calls that cannot wait it out. */
    boolean fitsSlowStart(TrackedCall tracked, long now) {
        return (tracked.call.maxWaitNanos() != Call.AUTOMATIC && !initialLimitStated)
                || slowStart.admits(tracked.endpoint.patience.timeout(tracked.call), now);
    }

    /** When there may be room although no call has ended. */
    public long nanosUntilMoreRoom(long now) {
        return slowStart.nanosUntilWider(now);
    }

    boolean isCutOff(TrackedCall tracked, long now) {
        Call call = tracked.call;
        ClientLoads.Client client = clients.failing(call);
        boolean othersWait = tracked.isolated && congestion != null && congestion.inFlight() >= limit();
        int trials = Math.max(
                options.minLimit(), othersWait ? (int) Math.min(TRIAL_CALLS, TRIAL_SHARE * limit()) : TRIAL_CALLS);
        return tracked.endpoint.failures.cutsOff(call.client(), trials, now)
                || (client != null && client.failures.cutsOff(call.endpoint().id(), trials, now));
    }

    ClientLoads.@Nullable Client floodingClient() {
        return congestion == null ? null : clients.flooding(congestion.counted());
    }

    void onSent(TrackedCall tracked, long now) {
        tracked.successesBefore = successes;
        tracked.inSlowStart = slowStart.hasGrown() && slowStart.isBusy();
        slowStart.onSent(now);
        EndpointLoad endpoint = tracked.endpoint;
        endpoint.onSent(tracked);
        tracked.client = clients.onSent(tracked.call);
        tracked.endpointTrial = endpoint.failures.onSent(now);
        tracked.clientTrial = tracked.client.failures.onSent(now);
        Congestion limited = tracked.congestion();
        if (limited != null) {
            limited.onSent(tracked);
        } else if (!tracked.isolated) {
            double usual = endpoint.usualNanos(tracked.call);
            tracked.atEndpoint = endpoint.detector.onSent(usual, now);
            tracked.overall = endpoint.baseline.isKnown() ? overall.onSent(usual, now) : null;
        }
    }

    void onOutcome(TrackedCall tracked, Outcome outcome, double latency, long now) {
        boolean success = outcome == Outcome.SUCCESS;
        EndpointLoad endpoint = tracked.endpoint;
        if (success && congestion != null && endpoint.isPrompt(latency)) {
            congestion.onSuccess(now);
        }
        successes += success ? 1 : 0;
        clients.onOutcome(tracked, success, latency, successes, now);
        endpoint.onOutcome(tracked, success, latency, successes, now);
        if (success) {
            slowStart.onSuccess(!endpoint.baseline.isKnown() || endpoint.isPrompt(latency), latency, now);
            learnBaseline(tracked, latency);
        }
        boolean lost = !success && tracked.isLost(latency);
        if (!success && !lost && latency < Patience.HARMLESS_SHARE * tracked.patienceNanos()) {
            slowStart.onTimelyError();
        }
        if (tracked.atEndpoint != null) {
            tracked.atEndpoint.onAnswer(success, endpoint.isPrompt(latency), lost);
        }
        if (tracked.overall != null) {
            tracked.overall.onAnswer(success, endpoint.isPrompt(latency), lost);
        }
        // An endpoint that loses calls while the others get through just hangs, and would only spoil their limit.
        if (congestion != null
                && !endpoint.congested
                && (endpoint.detector.isAlwaysLate()
                        || (congestion.isLosingCalls() && endpoint.detector.isCongested(0, now)))) {
            congestion.add(endpoint, now);
        }
        Congestion limited = tracked.congestion();
        if (limited != null && endpoint.baseline.isKnown()) {
            limited.onOutcome(tracked, success, latency, now);
        }
    }

    /** A slow start builds its queue gently, which would drag a baseline along. */
    private static void learnBaseline(TrackedCall tracked, double latency) {
        Baseline baseline = tracked.endpoint.baseline;
        int level = tracked.atEndpoint == null ? 0 : tracked.atEndpoint.level;
        if (baseline.isKnown() && tracked.inSlowStart) {
            baseline.acceptLevelIfQuick(latency, level);
        } else if (!baseline.isKnown()
                // The first calls of all belong to the baseline even if they end after an alarm.
                || (tracked.atEndpoint != null && (!tracked.isCongested() || tracked.overall == null))) {
            baseline.add(latency, level);
        }
    }

    /** A departure that is no evidence against the upstream still counts against its client. */
    void onLoneDeparture(TrackedCall tracked, double elapsed, long now) {
        if (tracked.endpoint.baseline.isKnown() && !tracked.endpoint.isPrompt(elapsed)) {
            clients.onOutcome(tracked, false, elapsed, successes, now);
        }
    }

    void onEnd(TrackedCall tracked, long now) {
        slowStart.onEnd();
        Congestion limited = tracked.congestion();
        if (limited != null) {
            limited.onEnd(tracked);
        }
        if (tracked.atEndpoint != null) {
            tracked.atEndpoint.onEnd(now);
        }
        if (tracked.overall != null) {
            tracked.overall.onEnd(now);
        }
        tracked.endpoint.onEnd(tracked);
        clients.onEnd(tracked);
    }

    public boolean isLimiting() {
        return congestion != null || isStarting();
    }

    private boolean isStarting() {
        return slowStart.isFull() || (initialLimitStated && !slowStart.hasGrown());
    }

    /** The limit on calls to congested endpoints, or on all in a slow start. */
    public int limit() {
        return congestion != null
                ? congestion.search.limit()
                : isStarting() ? options.clamp(slowStart.window()) : options.maxLimit();
    }

    /** Of all the calls in flight, those that {@link #limit} does not cover. */
    public int exempt(int inFlight) {
        return congestion == null ? 0 : Math.max(0, inFlight - congestion.inFlight());
    }

    /** False while the upstream may yet turn out to take much more. */
    public boolean isLimitKnown() {
        return congestion == null ? !isStarting() : congestion.search.isLimitKnown();
    }

    public String reason() {
        return congestion != null
                ? congestion.search.reason()
                : isStarting() ? "starting slowly, until answers come" : "latency shows no queue";
    }

    /** The endpoints under the limit, the heaviest first, and then the clients at fault. */
    public List<LimitedEndpointOrClient> limitedGroups(long now) {
        List<LimitedEndpointOrClient> groups = new ArrayList<>();
        endpoints.all().stream()
                .filter(load -> load.failures.isActive(now) || load.congested)
                .sorted(Comparator.comparingDouble(EndpointLoad::weight).reversed())
                .forEach(load -> groups.add(load.describe(now)));
        clients.describe(congestion == null ? 0 : congestion.counted(), now, groups);
        return groups;
    }
}
