package io.github.headgate.benchmarks.micro;

import io.github.headgate.benchmarks.engine.Engines;
import io.github.headgate.core.internal.admission.RateLimitEngine;
import io.github.headgate.core.internal.policy.Attachments;
import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.PolicySet;
import io.github.headgate.core.internal.policy.Prices;
import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.policy.Window;
import io.github.headgate.core.policy.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A configuration in which every consumer has a policy of its own, beside one global policy. */
final class PolicyPerConsumer {

    private static final Window AMPLE = new Window(OneRuleBenchmark.REQUESTS_PER_DAY, Duration.ofDays(1));

    private PolicyPerConsumer() {}

    static String consumer(int number) {
        return "consumer-" + number;
    }

    static RateLimitEngine compile(int count) {
        List<Policy> policies = new ArrayList<>();
        Map<String, List<String>> consumers = new HashMap<>();
        for (int i = 0; i < count; i++) {
            policies.add(Policy.of("plan-" + i, RateRule.of(List.of(Selector.CREDENTIAL), AMPLE)));
            consumers.put(consumer(i), List.of("plan-" + i));
        }
        policies.add(Policy.of("everyone", RateRule.of(List.of(Selector.IP), AMPLE)));
        Attachments attachments = new Attachments(List.of("everyone"), Map.of(), Map.of(), Map.of(), consumers);
        return Engines.compile(
                new PolicySet(policies, attachments, PolicySet.DEFAULT_MAX_KEYS, Set.of(), Prices.NONE),
                Ticker.system());
    }
}
