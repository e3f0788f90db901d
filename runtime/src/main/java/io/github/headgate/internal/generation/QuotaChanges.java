package io.github.headgate.internal.generation;

import io.github.headgate.core.internal.policy.Policy;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Store;
import io.github.headgate.core.internal.usage.QuotaId;
import io.github.headgate.internal.binding.InvalidConfigurationException;
import io.github.headgate.internal.binding.Mistake;
import io.github.headgate.internal.settings.Settings;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Finds the changes of a configuration that give keys a fresh limit. */
public final class QuotaChanges {

    private QuotaChanges() {}

    /**
     * Throws if a name that counts money has counted something else, or the other way round. A report could not tell them apart.
     *
     * @param stored gives the quotas that a store has rows of, and is asked only for names that are new
     */
    public static void requireSameUnits(
            Map<String, QuotaOptions> before, Settings after, Function<Store, Set<QuotaId>> stored) {
        Map<Store, Set<QuotaId>> asked = new EnumMap<>(Store.class);
        List<Mistake> mistakes = new ArrayList<>();
        after.quotas().forEach((name, quota) -> {
            QuotaOptions was = before.get(name);
            List<String> earlier = (was != null
                            ? Set.of(QuotaId.of(was))
                            : asked.computeIfAbsent(quota.store(), stored))
                    .stream()
                            .filter(id -> id.shown().equals(name) && !id.isOfSplits())
                            .map(QuotaId::name)
                            .toList();
            if (!earlier.isEmpty() && !earlier.contains(QuotaId.of(quota).name())) {
                String policy = after.policySet().policies().stream()
                        .filter(each -> each.quotas().contains(quota))
                        .map(Policy::name)
                        .findFirst()
                        .orElse("*");
                mistakes.add(new Mistake(
                        "headgate.policies." + policy + ".quotas",
                        name,
                        "A quota of this name has counted in another unit or currency. Give this one a new name.",
                        null));
            }
        });
        if (!mistakes.isEmpty()) {
            throw new InvalidConfigurationException(mistakes);
        }
    }

    /** A sentence for each quota whose usage does not carry over. */
    public static List<String> between(Settings before, Settings after) {
        Map<String, QuotaOptions> old = before.quotas();
        List<String> gone = old.keySet().stream()
                .filter(name -> !after.quotas().containsKey(name))
                .sorted()
                .map(name -> "'" + name + "'")
                .toList();
        List<String> warnings = new ArrayList<>();
        after.quotas().forEach((name, quota) -> {
            QuotaOptions was = old.get(name);
            String afresh = "Quota '" + name + "' starts afresh, because ";
            if (was == null) {
                if (!gone.isEmpty()) {
                    warnings.add(afresh + "its name is new. It takes no usage or credits over from "
                            + String.join(" or ", gone) + ".");
                }
            } else if (was.per() != quota.per()) {
                warnings.add(afresh + "per changes from " + was.per().label() + " to "
                        + quota.per().label() + ". The report keeps the earlier rows.");
            } else if (!was.selectors().equals(quota.selectors())) {
                warnings.add(
                        afresh
                                + "its selectors change. A key that stays the same keeps its count, and the report keeps the earlier rows.");
            } else if (was.store() == Store.REDIS
                    && (quota.store() == Store.LOCAL
                            || !before.redis().keyPrefix().equals(after.redis().keyPrefix()))) {
                warnings.add(
                        afresh
                                + "it leaves its keys in Redis. To keep its usage, export the report before the change, and import it afterwards.");
            }
        });
        return warnings;
    }
}
