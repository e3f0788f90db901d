package io.github.headgate.internal.endpoint.history;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.PolicyState;
import io.github.headgate.core.internal.statistics.AffectedRequests;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What each policy's counts have gained in the last 10 to 15 seconds, which is what the dashboard calls "now". */
public final class RecentTraffic {

    private static final long STEP_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int STEPS = 3;

    /**
     * One policy's traffic.
     *
     * @param perSecond by outcome, over the last second alone
     */
    public record Change(
            Map<String, Double> perSecond,
            long requests,
            Map<String, Long> requestsByService,
            Map<AffectedRequests.Group, AffectedRequests.Counts> affected) {}

    private record Sample(
            @Nullable PolicyState source,
            Counts counts,
            Map<String, Long> requestsByService,
            Map<AffectedRequests.Group, AffectedRequests.Counts> affected) {

        static final Sample NONE = new Sample(null, new Counts(0, 0, 0, 0), Map.of(), Map.of());

        long requests() {
            return counts.allowed() + counts.limited() + counts.shed() + counts.wouldReject();
        }
    }

    private record Moment(long nanos, Map<String, Sample> policies) {

        /** A policy that was removed and added again has started from zero. */
        Sample before(String policy, Sample now) {
            Sample then = policies.getOrDefault(policy, Sample.NONE);
            return Objects.equals(then.source, now.source) ? then : Sample.NONE;
        }
    }

    private final Deque<Moment> steps = new ArrayDeque<>();
    private @Nullable Moment last;

    /** Gives the policies that have had requests, by name. */
    Map<String, Change> observe(List<ActivePolicy> policies, long nanos) {
        Moment now = new Moment(
                nanos,
                policies.stream()
                        .collect(Collectors.toMap(policy -> policy.name(), RecentTraffic::sample, (one, twin) -> one)));
        if (steps.isEmpty() || nanos - steps.getLast().nanos >= STEP_NANOS) {
            steps.add(now);
        }
        if (steps.size() > STEPS) {
            steps.remove();
        }
        Moment previous = Objects.requireNonNullElse(last, now);
        last = now;
        Map<String, Change> changes = new HashMap<>();
        now.policies.forEach((name, sample) -> {
            Sample oldest = steps.getFirst().before(name, sample);
            if (sample.requests() > oldest.requests() || !sample.affected.equals(oldest.affected)) {
                changes.put(
                        name,
                        new Change(
                                rates(
                                        previous.before(name, sample).counts,
                                        sample.counts,
                                        (double) Math.max(1, nanos - previous.nanos) / 1e9),
                                sample.requests() - oldest.requests(),
                                gains(oldest.requestsByService, sample.requestsByService),
                                affectedSince(oldest, sample)));
            }
        });
        return changes;
    }

    private static Sample sample(ActivePolicy policy) {
        Map<String, Long> byService = new HashMap<>();
        policy.state().requestsByService.forEach((service, requests) -> byService.put(service, requests.sum()));
        return new Sample(
                policy.state(),
                policy.counts(),
                byService,
                policy.state().affected.counts(policy.now()));
    }

    private static Map<String, Double> rates(Counts then, Counts now, double seconds) {
        return Map.of(
                "allowed", (double) (now.allowed() - then.allowed()) / seconds,
                "limited", (double) (now.limited() - then.limited()) / seconds,
                "shed", (double) (now.shed() - then.shed()) / seconds,
                "wouldReject", (double) (now.wouldReject() - then.wouldReject()) / seconds);
    }

    private static Map<AffectedRequests.Group, AffectedRequests.Counts> affectedSince(Sample oldest, Sample now) {
        Map<AffectedRequests.Group, AffectedRequests.Counts> gained = new HashMap<>();
        now.affected.forEach((group, counts) -> {
            AffectedRequests.Counts then = oldest.affected.get(group);
            if (then == null || then.total() > counts.total()) {
                gained.put(group, counts);
            } else if (then.total() < counts.total()) {
                gained.put(
                        group,
                        new AffectedRequests.Counts(
                                counts.total() - then.total(),
                                gains(then.clients(), counts.clients()),
                                gains(then.endpoints(), counts.endpoints())));
            }
        });
        return gained;
    }

    private static Map<String, Long> gains(Map<String, Long> then, Map<String, Long> now) {
        Map<String, Long> gained = new HashMap<>();
        now.forEach((name, count) -> gained.put(name, Math.max(0, count - then.getOrDefault(name, 0L))));
        return gained;
    }
}
