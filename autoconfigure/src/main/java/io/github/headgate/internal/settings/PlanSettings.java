package io.github.headgate.internal.settings;

import io.github.headgate.core.internal.policy.InFlightAndWaits;
import io.github.headgate.core.internal.quota.ConsumerSettings;
import io.github.headgate.core.internal.quota.QuotaOptions;
import io.github.headgate.core.policy.Store;
import io.github.headgate.internal.directory.DirectoryOptions;
import io.github.headgate.internal.usage.UsageOptions;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The properties with which plans are sold.
 *
 * @param quotas by policy
 * @param requireConsumer the policies that have it
 * @param inFlightAndWaits by policy
 * @param consumers those of the file, by name
 */
public record PlanSettings(
        Map<String, List<QuotaOptions>> quotas,
        Set<String> requireConsumer,
        Map<String, InFlightAndWaits> inFlightAndWaits,
        Map<String, ConsumerSettings> consumers,
        DirectoryOptions directory,
        UsageOptions usage) {

    public static final PlanSettings NONE =
            new PlanSettings(Map.of(), Set.of(), Map.of(), Map.of(), DirectoryOptions.DEFAULTS, UsageOptions.DEFAULTS);

    public List<QuotaOptions> quotasOf(String policy) {
        return quotas.getOrDefault(policy, List.of());
    }

    public InFlightAndWaits inFlightAndWaitsOf(String policy) {
        return inFlightAndWaits.getOrDefault(policy, InFlightAndWaits.NONE);
    }

    public boolean hasQuotaIn(Store store) {
        return quotas.values().stream().flatMap(List::stream).anyMatch(quota -> quota.store() == store);
    }

    public boolean hasInFlightLimitIn(Store store) {
        return inFlightAndWaits.values().stream()
                .flatMap(policy -> policy.inFlight().stream())
                .anyMatch(limit -> limit.store() == store);
    }
}
