package io.github.headgate.core.admission;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.Algorithm;
import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions.ReleaseOn;
import io.github.headgate.core.internal.policy.AdaptiveOptions;
import io.github.headgate.core.internal.policy.CalendarUnit;
import io.github.headgate.core.internal.policy.Charge;
import io.github.headgate.core.internal.policy.Conditions;
import io.github.headgate.core.internal.policy.InFlightOptions;
import io.github.headgate.core.internal.policy.KeyedLimit;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.Priority;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.ReportBy;
import io.github.headgate.core.internal.policy.Scope;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Store;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Short ways to write policies, and their parts that are not rate limits. */
public final class Policies {

    public static final Object DRY_RUN = new Object();
    public static final Object REQUIRE_CONSUMER = new Object();

    /** Makes the engine ask each request whether it meets the policy's conditions. */
    public static final Conditions CONDITIONAL = new Conditions(
            Set.of("GET"), List.of(), false, List.of(), Map.of(), Set.of(), Set.of(), Map.of(), null, Map.of());

    private record Replaces(String policy) {}

    private Policies() {}

    /** Each part is a limit of any kind, adaptive options, a priority, {@link #replacing} or one of the constants. */
    public static Policy policy(String name, Object... parts) {
        List<Object> all = List.of(parts);
        return new Policy(
                name,
                all.contains(DRY_RUN),
                each(Replaces.class, all).stream().map(Replaces::policy).collect(Collectors.toSet()),
                all.contains(REQUIRE_CONSUMER),
                each(RateRule.class, all),
                each(QuotaOptions.class, all),
                each(InFlightOptions.class, all),
                first(AdaptiveOptions.class, all),
                first(AdaptiveConcurrencyLimitOptions.class, all),
                first(Priority.class, all),
                all.contains(CONDITIONAL) ? CONDITIONAL : Conditions.NONE,
                Conditions.NONE);
    }

    private static <T> List<T> each(Class<T> type, List<Object> parts) {
        return parts.stream().filter(type::isInstance).map(type::cast).toList();
    }

    private static <T> T first(Class<T> type, List<Object> parts) {
        return each(type, parts).stream().findFirst().orElse(null);
    }

    private static Stream<Object> partsOf(Policy policy) {
        return Stream.of(
                        policy.keyedLimits(),
                        policy.replaces().stream().map(Replaces::new),
                        Stream.of(policy.adaptive(), policy.concurrency(), policy.priority(), policy.when()),
                        Stream.of(policy.dryRun() ? DRY_RUN : null, policy.requireConsumer() ? REQUIRE_CONSUMER : null))
                .<Object>flatMap(parts -> parts)
                .filter(Objects::nonNull);
    }

    /** The policy with more parts. */
    public static Policy with(Policy policy, Object... parts) {
        return policy(
                policy.name(), Stream.concat(partsOf(policy), Stream.of(parts)).toArray());
    }

    /** The policy with each part changed. */
    public static Policy changed(Policy policy, UnaryOperator<Object> change) {
        return policy(policy.name(), partsOf(policy).map(change).toArray());
    }

    public static Policy dry(Policy policy) {
        return with(policy, DRY_RUN);
    }

    /** The policy with all its limits in the shared store. */
    public static Policy shared(Policy policy) {
        return policy.withStore(Store.REDIS);
    }

    public static KeyedLimit storedIn(Store store, KeyedLimit limit) {
        if (limit instanceof RateRule rule) {
            return rule.withStore(store);
        }
        return limit instanceof InFlightOptions places
                ? places.withStore(store)
                : ((QuotaOptions) limit).withStore(store);
    }

    public static Object replacing(String policy) {
        return new Replaces(policy);
    }

    /** For each hour. */
    public static QuotaOptions quota(String name, List<Selector> selectors, long limit) {
        return quota(name, selectors, limit, 1, null);
    }

    public static QuotaOptions quota(String name, List<Selector> selectors, long limit, long cost, Charge charge) {
        return new QuotaOptions(
                name,
                selectors,
                limit,
                CalendarUnit.HOUR,
                ZoneOffset.UTC,
                List.of(),
                false,
                cost,
                charge,
                Store.LOCAL,
                ReportBy.NOTHING);
    }

    /** An {@code in-flight} limit. */
    public static InFlightOptions places(List<Selector> selectors, long limit) {
        return places(selectors, limit, Duration.ZERO);
    }

    public static InFlightOptions places(List<Selector> selectors, long limit, Duration maxWait) {
        return new InFlightOptions(selectors, limit, maxWait, Store.LOCAL);
    }

    /** A fixed concurrency limit for each service. */
    public static AdaptiveConcurrencyLimitOptions permits(int limit) {
        return permits(limit, null);
    }

    public static AdaptiveConcurrencyLimitOptions permits(int limit, Duration maxWait) {
        return limiter(Algorithm.FIXED, limit, ReleaseOn.HEADERS, null, List.of(), maxWait, false);
    }

    public static AdaptiveConcurrencyLimitOptions limiter(
            Algorithm algorithm,
            int limit,
            ReleaseOn releaseOn,
            String name,
            List<Selector> fairShare,
            Duration maxWait,
            boolean steer) {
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
                fairShare,
                maxWait,
                steer);
    }

    /** A factor for each service, with a backoff of at most a minute. */
    public static AdaptiveOptions heeding(AdaptiveOptions.OriginSignal... signals) {
        return new AdaptiveOptions(
                AdaptiveOptions.Algorithm.EWMA,
                Duration.ofSeconds(1),
                0.05,
                Duration.ofMillis(500),
                0.1,
                1,
                Set.of(signals),
                Duration.ofMinutes(1),
                Scope.SERVICE);
    }
}
