package io.github.headgate.core.internal.concurrency;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.traffic.Call;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Options and permits for tests. */
public final class Limits {
    public static final Call NORMAL_CALL = Call.of(Priority.NORMAL, 0);

    private Limits() {}

    public static AdaptiveConcurrencyLimitOptions aimd(
            int initial, int min, int max, double decrease, double tolerance, Duration window) {
        return new AdaptiveConcurrencyLimitOptions(
                Algorithm.AIMD,
                null,
                initial,
                min,
                max,
                decrease,
                tolerance,
                0.05,
                window,
                ReleaseOn.HEADERS,
                Scope.SERVICE,
                List.of(),
                null,
                false);
    }

    public static AdaptiveConcurrencyLimitOptions aimd(int initial, int max, double decrease) {
        return aimd(initial, 1, max, decrease, 2, Duration.ofSeconds(1));
    }

    public static AdaptiveConcurrencyLimitOptions fixed(int limit, Scope scope, Selector... fairShare) {
        return new AdaptiveConcurrencyLimitOptions(
                Algorithm.FIXED,
                null,
                limit,
                1,
                limit,
                0.9,
                2,
                0.05,
                Duration.ofSeconds(1),
                ReleaseOn.HEADERS,
                scope,
                List.of(fairShare),
                null,
                false);
    }

    public static AdaptiveConcurrencyLimitOptions bounded(Algorithm algorithm, int initial, int min, int max) {
        return new AdaptiveConcurrencyLimitOptions(
                algorithm,
                null,
                initial,
                min,
                max,
                0.9,
                2,
                0.05,
                Duration.ofSeconds(1),
                ReleaseOn.HEADERS,
                Scope.SERVICE,
                List.of(),
                null,
                false);
    }

    /** Takes permits until one is refused. */
    public static List<HeldPermit> fill(ConcurrencyLimiter limiter, Priority priority, long key) {
        return Stream.generate(() -> limiter.tryAcquire(Call.of(priority, key)))
                .limit(1000)
                .takeWhile(Objects::nonNull)
                .toList();
    }

    public static List<HeldPermit> fill(ConcurrencyLimiter limiter) {
        return fill(limiter, Priority.NORMAL, 0);
    }
}
