package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.statistics.AffectedRequests;
import io.github.headgate.core.internal.traffic.DepartureJudge;
import io.github.headgate.core.signal.Countdown;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One policy's counts, its operator's overrides, and what it has learned. It outlives reloads for as long as the policy does. */
public final class PolicyState {

    /** A factor that an operator holds for a while. */
    public record PinnedFactor(double factor, Countdown time) {}

    /** When the policy's limits last changed, or its dry run began, and its counts at that moment. */
    public record Trial(long startedAt, long allowed, long wouldReject) {}

    public final LongAdder allowed = new LongAdder();
    public final LongAdder limited = new LongAdder();
    public final LongAdder shed = new LongAdder();
    public final LongAdder wouldReject = new LongAdder();

    /** The requests that were charged an estimate, because their responses did not say what they cost. */
    public final LongAdder estimated = new LongAdder();

    /** The requests that wait for a turn under a rate limit, or for a place in flight. */
    public final AtomicInteger waiting = new AtomicInteger();

    /** How much longer an operator has the policy run dry; null if none ever did. */
    public volatile @Nullable Countdown dryRun;

    public volatile @Nullable PinnedFactor pinned;

    public volatile Trial trial;

    public final AffectedRequests affected = new AffectedRequests();

    /** By service, under a policy with a concurrency limit. */
    public final Map<String, LongAdder> requestsByService = new ConcurrentHashMap<>();

    /** By service. */
    final Map<String, InstanceLimiters> instances = new ConcurrentHashMap<>();

    private @Nullable DepartureJudge departures;

    public PolicyState(long nanos) {
        trial = new Trial(nanos, 0, 0);
    }

    LongAdder requestsTo(String service) {
        LongAdder requests = requestsByService.get(service);
        return requests != null ? requests : requestsByService.computeIfAbsent(service, absent -> new LongAdder());
    }

    /** Made on first use, since only adaptive policies need one. */
    synchronized DepartureJudge departures() {
        if (departures == null) {
            departures = new DepartureJudge();
        }
        return departures;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Counting cannot fail.
    void countAsWaitingUntil(CompletableFuture<?> over) {
        waiting.incrementAndGet();
        over.whenComplete((done, fault) -> waiting.decrementAndGet());
    }
}
