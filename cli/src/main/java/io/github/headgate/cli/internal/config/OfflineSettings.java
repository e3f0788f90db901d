package io.github.headgate.cli.internal.config;

import io.github.headgate.config.HeadgateProperties;
import io.github.headgate.core.internal.charge.BodyPrice;
import io.github.headgate.core.internal.policy.InFlightAndWaits;
import io.github.headgate.core.internal.quota.QuotaOptions;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Charge;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.PolicySet;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Store;
import io.github.headgate.internal.settings.PlanSettings;
import io.github.headgate.internal.settings.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Narrows settings to what can run with nothing outside this process. */
public final class OfflineSettings {

    private OfflineSettings() {}

    /** Every rate limit is kept in memory. One instance then decides as a fleet would on a healthy Redis. */
    static Settings inMemory(Settings settings) {
        return with(
                settings,
                policy -> withRules(policy, policy.rateLimits(), policy.adaptive(), policy.concurrency()),
                settings.plans());
    }

    /**
     * As {@link #inMemory}, and without the limits that depend on what no log tells: how long requests were in flight,
     * how the upstream would have fared, and what its responses held.
     */
    public static Settings forReplay(Settings settings, boolean logNamesConsumers) {
        PlanSettings plans = settings.plans();
        Map<String, List<QuotaOptions>> quotas = new HashMap<>();
        Map<String, InFlightAndWaits> waits = new HashMap<>();
        for (Policy policy : settings.properties().policySet().policies()) {
            quotas.put(
                    policy.name(),
                    plans.quotasOf(policy.name()).stream()
                            .filter(quota -> isJudged(quota.charge()))
                            .toList());
            List<Duration> ruleWaits = plans.inFlightAndWaitsOf(policy.name()).ruleWaits();
            List<Duration> kept = IntStream.range(0, ruleWaits.size())
                    .filter(i -> isJudged(policy.rateLimits().get(i).charge()))
                    .mapToObj(ruleWaits::get)
                    .toList();
            waits.put(
                    policy.name(),
                    kept.stream().allMatch(Duration::isZero)
                            ? InFlightAndWaits.NONE
                            : new InFlightAndWaits(kept, List.of()));
        }
        return with(
                settings,
                policy -> withRules(
                        policy,
                        policy.rateLimits().stream()
                                .filter(rule -> isJudged(rule.charge()))
                                .toList(),
                        null,
                        null),
                new PlanSettings(
                        quotas,
                        logNamesConsumers ? plans.requireConsumer() : Set.of(),
                        waits,
                        plans.consumers(),
                        plans.directory(),
                        plans.usage()));
    }

    /** Whether a log can tell what a request is charged, which it cannot if that is in the response's body. */
    public static boolean isJudged(@Nullable Charge charge) {
        return BodyPrice.of(charge) == null;
    }

    private static Policy withRules(
            Policy policy,
            List<RateRule> rules,
            @Nullable AdaptiveOptions adaptive,
            @Nullable AdaptiveConcurrencyLimitOptions concurrency) {
        List<RateRule> local = rules.stream()
                .map(rule -> new RateRule(rule.selectors(), rule.windows(), rule.cost(), rule.charge(), Store.LOCAL))
                .toList();
        return new Policy(
                policy.name(),
                policy.dryRun(),
                policy.replaces(),
                local,
                adaptive,
                concurrency,
                policy.priority(),
                policy.when(),
                policy.unless());
    }

    private static Settings with(Settings settings, UnaryOperator<Policy> change, PlanSettings plans) {
        HeadgateProperties old = settings.properties();
        PolicySet set = old.policySet();
        HeadgateProperties properties = new HeadgateProperties(
                new PolicySet(
                        set.policies().stream().map(change).toList(), set.attachments(), set.maxKeys(), set.reveal()),
                old.listeners(),
                old.serviceUris(),
                old.apiKeyOwners(),
                old.client(),
                old.response(),
                old.failureStatuses(),
                old.filterOrder(),
                old.migrateRequestRateLimiter(),
                old.store(),
                old.redis());
        return new Settings(properties, settings.waitAndSteer(), plans);
    }
}
