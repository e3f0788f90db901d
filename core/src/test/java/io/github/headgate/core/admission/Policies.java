package io.github.headgate.core.admission;

import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.Scope;
import io.github.headgate.core.policy.Selector;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Short ways to write the parts of a policy that are not rate limits. */
final class Policies {

    private Policies() {}

    static AdaptiveConcurrencyLimitOptions inFlight(int limit) {
        return limiter(Algorithm.FIXED, limit, ReleaseOn.HEADERS, null, List.of());
    }

    static AdaptiveConcurrencyLimitOptions limiter(
            Algorithm algorithm, int limit, ReleaseOn releaseOn, String name, List<Selector> fairShare) {
        return new AdaptiveConcurrencyLimitOptions(
                algorithm,
                name,
                limit,
                1,
                100,
                0.5,
                2,
                0.05,
                Duration.ofSeconds(1),
                releaseOn,
                Scope.SERVICE,
                fairShare);
    }

    /** A factor for each service, with a backoff of at most a minute. */
    static AdaptiveOptions adaptive(AdaptiveOptions.Algorithm algorithm, AdaptiveOptions.OriginSignal... signals) {
        return new AdaptiveOptions(
                algorithm,
                Duration.ofSeconds(1),
                0.05,
                Duration.ofMillis(500),
                0.1,
                1,
                Set.of(signals),
                Duration.ofMinutes(1),
                Scope.SERVICE);
    }

    static AdaptiveOptions heeding(AdaptiveOptions.OriginSignal... signals) {
        return adaptive(AdaptiveOptions.Algorithm.EWMA, signals);
    }

    static Policy replacing(Policy policy, String... others) {
        return copy(policy, Set.of(others), null);
    }

    static Policy priority(String name, Priority priority) {
        return copy(Policy.of(name), Set.of(), priority);
    }

    private static Policy copy(Policy policy, Set<String> replaces, Priority priority) {
        return new Policy(
                policy.name(),
                policy.dryRun(),
                replaces,
                policy.rateLimits(),
                policy.adaptive(),
                policy.concurrency(),
                priority,
                policy.when(),
                policy.unless());
    }
}
