package io.github.headgate.core.internal.capacity;

import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.LimitedGroup;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.signal.Figures;
import io.github.headgate.core.signal.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sets no limit until calls pile up at the upstream, and then searches for the least that gets the most done. */
public final class CapacityLaw {

    static final long UNWATCHED = -1;

    /** Added to every latency, so that the jitter of a very quick upstream is not taken for a queue. */
    private static final double JITTER_NANOS = 1e6;

    /** A delay of up to this share of the callers' patience is harmless, and sets no limit. */
    private static final double HARMLESS_SHARE = 1.0 / 12;

    /** A call that cannot wait would be refused on a false alarm, so it needs real delays of so many times that. */
    private static final double NO_WAIT_PROOF = 2;

    /** An endpoint is free again once the limit has held back none of its calls for so many times their patience. */
    private static final double CALM_PATIENCES = 2;

    /** An endpoint is heavy from this share of the heaviest one's weight, so that equals rank alike. */
    private static final double HEAVY_SHARE = 0.5;

    /** So many prompt answers in a row, while most earlier calls are still out, show that those are in no queue. */
    private static final int OVERTAKING_ANSWERS = 3;

    private final EndpointLoads endpoints = new EndpointLoads();
    private final ClientLoads clients = new ClientLoads();

    /** Sees congestion that is spread over many endpoints, none of which has enough calls to show it. */
    private final CongestionDetector overall = new CongestionDetector();

    private AdaptiveConcurrencyLimitOptions options;
    private @Nullable LimitSearch search;

    /** Whether a stated {@code initial-limit} still holds, for every endpoint. */
    private boolean initial;

    private @Nullable EndpointLoad heaviest;
    private int congestedEndpoints;
    private int congestedInFlight;
    private int counted;
    private int overtaking;
    private long successes;
    private long heldAt;

    public CapacityLaw(AdaptiveConcurrencyLimitOptions options) {
        this.options = options;
        int unstated =
                AdaptiveConcurrencyLimitOptions.defaults(Algorithm.CAPACITY).initialLimit();
        initial = options.initialLimit() != options.clamp(unstated);
        search = initial ? LimitSearch.startingAt(options) : null;
    }

    /** Keeps all that has been learned. */
    public void reconfigure(AdaptiveConcurrencyLimitOptions fresh) {
        options = fresh;
        if (search != null) {
            search.reconfigure(fresh);
        }
    }

    public TrackedCall track(Call call, long now) {
        EndpointLoad endpoint = endpoints.of(call.endpoint(), now);
        TrackedCall tracked = new TrackedCall(this, call, endpoint);
        if (endpoint.congested) {
            liftIfCalm(tracked, now);
        } else if (initial) {
            congest(endpoint, now);
        } else {
            detect(tracked, now);
        }
        if (endpoint.congested && (heaviest == null || !heaviest.congested || endpoint.weight() > heaviest.weight())) {
            heaviest = endpoint;
        }
        return tracked;
    }

    private void detect(TrackedCall tracked, long now) {
        double usual = tracked.endpoint.baseline.nanos();
        double tolerable = usual + Math.max(usual, HARMLESS_SHARE * tracked.patienceNanos());
        int before = congestedEndpoints;
        if (tracked.endpoint.detector.isCongested(tolerable, now)) {
            congest(tracked.endpoint, now);
        } else if (overall.isCongested(tolerable, now)) {
            for (EndpointLoad endpoint : endpoints.all()) {
                if (!endpoint.congested && endpoint.awaited && endpoint.inFlight > 0 && now - endpoint.dueAt > 0) {
                    congest(endpoint, now);
                }
            }
            overall.restart();
        }
        if (congestedEndpoints > before) {
            overall.restart();
            overtaking = 0;
            search = LimitSearch.draining(options, congestedInFlight - counted, counted, now);
        }
    }

    private void congest(EndpointLoad endpoint, long now) {
        endpoint.congested = true;
        endpoint.heldAt = now;
        heldAt = now;
        congestedEndpoints++;
        congestedInFlight += endpoint.inFlight;
    }

    /** While the limit still holds back others, only an endpoint whose answers are prompt can do without it. */
    private void liftIfCalm(TrackedCall tracked, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        double calm = CALM_PATIENCES * tracked.patienceNanos();
        if ((double) (now - heldAt) > calm && !initial) {
            lift();
        } else if ((double) (now - endpoint.heldAt) > calm
                && endpoint.recentNanos() < endpoint.promptNanos()
                && !initial
                && congestedEndpoints > 1) {
            free(endpoint);
        }
    }

    private void lift() {
        for (EndpointLoad endpoint : endpoints.all()) {
            if (endpoint.congested) {
                free(endpoint);
            }
        }
        overall.restart();
        search = null;
        initial = false;
    }

    private void free(EndpointLoad endpoint) {
        endpoint.endCongestion();
        congestedEndpoints--;
        congestedInFlight -= endpoint.inFlight;
    }

    /** The upstream has only become slower, or only some calls hang. What was alarming is now the usual. */
    private void dismiss(double slowdown) {
        overall.acceptAsUsual(congestedInFlight);
        for (EndpointLoad endpoint : endpoints.all()) {
            if (endpoint.congested) {
                endpoint.baseline.raiseTo(slowdown * endpoint.baseline.nanos());
                endpoint.detector.acceptAsUsual(endpoint.inFlight);
            }
        }
        lift();
    }

    boolean isHeavy(EndpointLoad endpoint) {
        return heaviest == null || endpoint.weight() >= HEAVY_SHARE * heaviest.weight();
    }

    boolean isFlooding(long client) {
        ClientLoads.Client flooder = clients.flooding(counted);
        return flooder != null && flooder.id == client;
    }

    boolean isCutOff(TrackedCall tracked, long now) {
        return tracked.endpoint.failures.cutsOff(tracked.endpoint.inFlight, options.minLimit(), now)
                || clients.isCutOff(tracked.call.client(), options.minLimit(), now);
    }

    /** Nobody waits for the places of a client that floods, except that client. */
    boolean fits(TrackedCall tracked, int extraPlaces, long now) {
        ClientLoads.Client flooder = clients.flooding(counted);
        int taken = flooder == null || flooder.id == tracked.call.client() ? counted : counted - flooder.counted;
        if (taken < (long) limit() + extraPlaces) {
            return true;
        }
        tracked.endpoint.heldAt = now;
        heldAt = now;
        return false;
    }

    void onSent(TrackedCall tracked, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        tracked.inFlight = true;
        tracked.counted = endpoint.congested;
        ClientLoads.Client client = clients.onSent(tracked.call, tracked.counted);
        tracked.client = client;
        tracked.promptNanos = endpoint.promptNanos();
        endpoint.inFlight++;
        if (tracked.counted) {
            congestedInFlight++;
            endpoint.counted++;
            tracked.countedLevel = ++counted;
            tracked.filledLimit = counted >= limit();
        }
        if ((!tracked.counted || initial) && !client.failures.isLong()) {
            watch(tracked, now);
        }
    }

    private void watch(TrackedCall tracked, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        if (!endpoint.baseline.isKnown()) {
            tracked.promptNanos = tracked.patienceNanos();
        } else if (tracked.call.maxWaitNanos() == 0) {
            tracked.promptNanos += NO_WAIT_PROOF * HARMLESS_SHARE * tracked.patienceNanos();
        }
        long dueAt = now + (long) tracked.promptNanos;
        tracked.level = endpoint.detector.inFlight();
        tracked.number = endpoint.detector.onSent(dueAt, now);
        if (endpoint.baseline.isKnown()) {
            tracked.overallLevel = overall.inFlight();
            tracked.overallNumber = overall.onSent(dueAt, now);
            endpoint.dueAt = endpoint.awaited ? endpoint.dueAt : dueAt;
            endpoint.awaited = true;
        }
    }

    void onOutcome(TrackedCall tracked, Outcome outcome, long latencyNanos, long now) {
        EndpointLoad endpoint = tracked.endpoint;
        ClientLoads.Client client = Objects.requireNonNull(tracked.client);
        double latency = (double) Math.max(0, latencyNanos) + JITTER_NANOS;
        boolean success = outcome == Outcome.SUCCESS;
        boolean prompt = latency <= tracked.promptNanos;
        successes += success ? 1 : 0;
        clients.onOutcome(client, outcome, latency, successes, now);
        endpoint.failures.add(outcome, latency, successes, now);
        if (success || !prompt) {
            endpoint.addLatency(latency);
        }
        if (tracked.number != UNWATCHED) {
            learn(tracked, outcome, latency, prompt);
        }
        if (success) {
            onEnd(tracked);
        }
        if (endpoint.congested && search != null && endpoint.baseline.isKnown() && (success || !prompt)) {
            steer(search, tracked, success, latency, prompt, now);
        }
    }

    private void learn(TrackedCall tracked, Outcome outcome, double latency, boolean prompt) {
        EndpointLoad endpoint = tracked.endpoint;
        if (outcome == Outcome.SUCCESS) {
            if (!endpoint.baseline.isKnown()) {
                endpoint.detector.restart();
            }
            endpoint.baseline.add(latency, tracked.number, tracked.level, endpoint.detector.usualInFlight());
            prompt &= latency <= Math.max(endpoint.promptNanos(), tracked.overallNumber == UNWATCHED ? 0 : latency);
        }
        endpoint.awaited &= !prompt;
        endpoint.detector.onAnswer(tracked.number, outcome, prompt, tracked.level);
        if (tracked.overallNumber != UNWATCHED) {
            overall.onAnswer(tracked.overallNumber, outcome, prompt, tracked.overallLevel);
        }
    }

    private void steer(
            LimitSearch running, TrackedCall tracked, boolean success, double latency, boolean prompt, long now) {
        int earlier = congestedInFlight - counted;
        if (success && tracked.counted && running.isMostlyUndrained(earlier)) {
            overtaking = prompt ? overtaking + 1 : 0;
            if (overtaking == OVERTAKING_ANSWERS) {
                dismiss(1);
                return;
            }
        }
        Answer answer = new Answer(
                success ? tracked.endpoint.baseline.nanos() : 0,
                latency,
                tracked.patienceNanos(),
                tracked.counted ? tracked.countedLevel : 0,
                tracked.filledLimit);
        running.onAnswer(answer, earlier, now);
        if (running.falseAlarmSlowdown() > 0) {
            dismiss(running.falseAlarmSlowdown());
        }
    }

    void onEnd(TrackedCall tracked) {
        if (!tracked.inFlight) {
            return;
        }
        tracked.inFlight = false;
        EndpointLoad endpoint = tracked.endpoint;
        endpoint.inFlight--;
        congestedInFlight -= endpoint.congested ? 1 : 0;
        if (tracked.counted) {
            endpoint.counted--;
            counted--;
        }
        clients.onEnd(Objects.requireNonNull(tracked.client), tracked.counted);
        if (tracked.number != UNWATCHED) {
            endpoint.detector.onEnd();
        }
        if (tracked.overallNumber != UNWATCHED) {
            overall.onEnd();
        }
    }

    public boolean isLimiting() {
        return search != null;
    }

    /** The limit on calls to congested endpoints. */
    public int limit() {
        return search == null ? options.maxLimit() : search.limit();
    }

    public int congestedInFlight() {
        return congestedInFlight;
    }

    public boolean isLimitKnown() {
        return search == null || search.isLimitKnown();
    }

    public String reason() {
        return search == null ? "latency shows no queue" : search.reason();
    }

    /** The endpoints under the limit, the heaviest first, and then the clients at fault. */
    public List<LimitedGroup> limitedGroups(long now) {
        List<LimitedGroup> groups = new ArrayList<>();
        endpoints.all().stream()
                .filter(load -> load.failures.isActive(now) || (load.congested && !initial))
                .sorted(Comparator.comparingDouble(EndpointLoad::weight).reversed())
                .forEach(load -> groups.add(new LimitedGroup(
                        LimitedGroup.Kind.ENDPOINT,
                        load.endpoint::label,
                        load.inFlight,
                        load.failures.isActive(now)
                                ? FailureStreak.reason()
                                : "its calls take " + Figures.time(load.recentNanos()) + ", and "
                                        + Figures.time(load.baseline.nanos()) + " with no queue")));
        clients.describe(counted, now, groups);
        return groups;
    }
}
