package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.signal.Outcome;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.LimitedEndpointOrClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sets no limit until calls pile up at the upstream. Then it limits only the endpoints that are delayed, to the least
 * number in flight that gets the most done.
 *
 * <ol>
 *   <li><b>Watch.</b> Each endpoint has a {@link Baseline}: its latency with no queue. It is congested when none of its
 *       calls is prompt any more and those in flight would take too long to clear ({@link CongestionWatch}).
 *   <li><b>Limit.</b> The congested endpoints share one limit ({@link Congestion}), which a {@link LimitSearch} finds.
 *       By Little's law the upstream has {@code workers = in flight x baseline / latency}, and the limit is that
 *       number with some headroom. Every change of the limit is a test, and is undone if throughput says so.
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
    private final CongestionWatch watch = new CongestionWatch(endpoints);
    private AdaptiveConcurrencyLimitOptions options;

    /** Null while there is no limit. */
    private @Nullable Congestion congestion;

    private long successes;

    /** An {@code initial-limit} other than the default holds from the start, for every endpoint. */
    public CapacityLaw(AdaptiveConcurrencyLimitOptions options) {
        this.options = options;
        int unstated = AdaptiveConcurrencyLimitOptions.defaults(AdaptiveConcurrencyLimitOptions.Algorithm.CAPACITY)
                .initialLimit();
        if (options.initialLimit() != options.clamp(unstated)) {
            congestion = new Congestion(LimitSearch.fromInitialLimit(options), true);
        }
    }

    /** Keeps all that has been learned. */
    public void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        options = fresh;
        if (congestion != null) {
            congestion.search().reconfigure(fresh);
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
            lift(congestion, 1);
        }
        if (!isolated && endpoint.congestion == null) {
            CongestionWatch.Alarm alarm = watch.check(tracked, now);
            if (alarm != null) {
                congest(alarm, now);
            }
        }
        return tracked;
    }

    private void congest(CongestionWatch.Alarm alarm, long now) {
        if (congestion == null) {
            congestion = new Congestion(new LimitSearch(options), false);
        }
        for (EndpointLoad endpoint : alarm.endpoints()) {
            congestion.add(endpoint, now);
        }
        congestion.search().startDraining(new DrainMeasurement(congestion.inFlight(), alarm, now));
    }

    /** {@code slowdown} is how much slower the upstream has turned out to be with no queue. */
    private void lift(Congestion ended, double slowdown) {
        watch.resume(ended.endpoints(), ended.harmlessInFlight(), slowdown);
        ended.end();
        congestion = null;
    }

    boolean isCutOff(TrackedCall tracked, long now) {
        Call call = tracked.call;
        ClientLoads.Client client = clients.failing(call);
        boolean othersWait = tracked.isolated && congestedInFlight() >= limit();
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
        tracked.promptNanos = tracked.endpoint.promptNanos();
        Congestion limited = tracked.congestion();
        if (limited != null) {
            limited.onSent(tracked);
        }
        if (!tracked.isolated && (limited == null || limited.isInitial())) {
            watch.onSent(tracked, now);
        }
        tracked.endpoint.onSent(tracked);
        tracked.client = clients.onSent(tracked.call, limited != null);
        tracked.endpointTrial = tracked.endpoint.failures.onSent(now);
        tracked.clientTrial = tracked.client.failures.onSent(now);
    }

    void onOutcome(TrackedCall tracked, Outcome outcome, double latency, long now) {
        boolean success = outcome == Outcome.SUCCESS;
        successes += success ? 1 : 0;
        clients.onOutcome(tracked, success, latency, successes, now);
        tracked.endpoint.onOutcome(tracked, success, latency, successes, now);
        watch.onOutcome(tracked, success, latency);
        Congestion limited = tracked.congestion();
        double recent = tracked.endpoint.recentNanos();
        if (tracked.endpoint.baseline.isFromWarmUp(recent) && (limited == null || limited.isSlack(recent, now))) {
            tracked.endpoint.baseline.restartAt(recent);
            if (limited != null) {
                lift(limited, 1);
            }
        } else if (limited != null && tracked.endpoint.baseline.isKnown()) {
            limited.onOutcome(tracked, success, latency, now);
            if (limited.falseAlarmSlowdown() > 0 && (limited.falseAlarmSlowdown() == 1 || !watch.isCrowded())) {
                lift(limited, limited.falseAlarmSlowdown());
            }
        }
    }

    /** A departure that is no evidence against the upstream still counts against its client. */
    void onLoneDeparture(TrackedCall tracked, double elapsed, long now) {
        if (tracked.endpoint.baseline.isKnown() && elapsed > tracked.promptNanos) {
            clients.onOutcome(tracked, false, elapsed, successes, now);
        }
    }

    void onEnd(TrackedCall tracked) {
        Congestion limited = tracked.congestion();
        if (limited != null) {
            limited.onEnd(tracked);
        }
        watch.onEnd(tracked);
        tracked.endpoint.onEnd(tracked);
        clients.onEnd(tracked);
    }

    public boolean isLimiting() {
        return congestion != null;
    }

    /** The limit on calls to congested endpoints. */
    public int limit() {
        return congestion == null ? options.maxLimit() : congestion.search().limit();
    }

    public int congestedInFlight() {
        return congestion == null ? 0 : congestion.inFlight();
    }

    /** False while the search may yet find that the upstream can take much more. */
    public boolean isLimitKnown() {
        return congestion == null || congestion.search().isLimitKnown();
    }

    public String reason() {
        return congestion == null
                ? "latency shows no queue"
                : congestion.search().reason();
    }

    /** The endpoints under the limit, the heaviest first, and then the clients at fault. */
    public List<LimitedEndpointOrClient> limitedGroups(long now) {
        List<LimitedEndpointOrClient> groups = new ArrayList<>();
        endpoints.all().stream()
                .filter(load ->
                        load.failures.isActive(now) || (load.congestion != null && !load.congestion.isInitial()))
                .sorted(Comparator.comparingDouble(EndpointLoad::weight).reversed())
                .forEach(load -> groups.add(load.describe(now)));
        clients.describe(congestion == null ? 0 : congestion.counted(), now, groups);
        return groups;
    }
}
