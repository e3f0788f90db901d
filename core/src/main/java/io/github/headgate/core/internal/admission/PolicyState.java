package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.signal.Countdown;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.traffic.DepartureJudge;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One policy's counts, its operator's overrides, and what it has learned. It outlives reloads for as long as the policy
 * does.
 */
public final class PolicyState {

    /** A factor that an operator holds for a while. */
    record PinnedFactor(double factor, Countdown time) {}

    /** When the policy's limits last changed, or its dry run began, and its counts at that moment. */
    public record Trial(long startedAt, long allowed, long wouldReject) {}

    final LongAdder allowed = new LongAdder();
    final LongAdder wouldReject = new LongAdder();

    /** The refusals that named this policy. */
    public final Map<Reason, LongAdder> refused = new ConcurrentHashMap<>();

    /** The requests that hold a place under its in-flight limits. */
    public final AtomicInteger inFlight = new AtomicInteger();

    /** The requests that were charged an estimate, because their responses did not say what they cost. */
    public final LongAdder estimated = new LongAdder();

    /** The requests that wait for a turn under a rate limit, or for a place in flight. */
    public final AtomicInteger waiting = new AtomicInteger();

    /** How much longer an operator has the policy run dry; null if none ever did. */
    volatile @Nullable Countdown dryRun;

    volatile @Nullable PinnedFactor pinned;

    public volatile Trial trial;

    public final AffectedRequests affected = new AffectedRequests();

    /** By service, under a policy with a concurrency limit. */
    public final Map<String, LongAdder> requestsByService = new ConcurrentHashMap<>();

    /** By service. */
    final Map<String, InstanceLimiters> instances = new ConcurrentHashMap<>();

    private @Nullable DepartureJudge departures;

    PolicyState(long nanos) {
        trial = new Trial(nanos, 0, 0);
    }

    LongAdder requestsTo(String service) {
        return counterIn(requestsByService, service);
    }

    LongAdder refusedFor(Reason reason) {
        return counterIn(refused, reason);
    }

    /** Reads first, since {@code computeIfAbsent} may lock. */
    private static <K> LongAdder counterIn(Map<K, LongAdder> counters, K key) {
        LongAdder counter = counters.get(key);
        return counter != null ? counter : counters.computeIfAbsent(key, absent -> new LongAdder());
    }

    long refusals(boolean blamingClients) {
        return refused.entrySet().stream()
                .filter(cause -> cause.getKey().blamesClient() == blamingClients)
                .mapToLong(cause -> cause.getValue().sum())
                .sum();
    }

    /** Made on first use, since only adaptive policies need one. */
    synchronized DepartureJudge departures() {
        if (departures == null) {
            departures = new DepartureJudge();
        }
        return departures;
    }
}
