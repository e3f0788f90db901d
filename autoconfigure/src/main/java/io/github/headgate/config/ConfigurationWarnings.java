package io.github.headgate.config;

import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What is legal but probably not meant, as far as the properties alone can tell. */
public final class ConfigurationWarnings {

    private ConfigurationWarnings() {}

    public static List<String> of(HeadgateProperties properties) {
        List<String> warnings = new ArrayList<>();
        for (Policy policy : properties.policySet().policies()) {
            AdaptiveOptions adaptive = policy.adaptive();
            if (adaptive != null && adaptive.ewmaWindow().compareTo(Duration.ofHours(1)) > 0) {
                warnings.add(
                        "headgate.policies." + policy.name()
                                + ".adaptive.ewma-window is over an hour, so the factor will hardly notice an outage. The default is 10s.");
            }
        }
        if (properties.migrateRequestRateLimiter() && properties.store() == Store.LOCAL) {
            warnings.add(
                    "Routes with RequestRateLimiter now keep their budgets in this instance, which does not share them"
                            + " with others. To share them, set headgate.store: redis.");
        }
        return warnings;
    }
}
