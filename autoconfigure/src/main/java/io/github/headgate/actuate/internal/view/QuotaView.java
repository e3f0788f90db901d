package io.github.headgate.actuate.internal.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.core.internal.facade.Facades;
import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.quota.QuotaLine;
import io.github.headgate.core.internal.quota.QuotaOptions;
import io.github.headgate.core.internal.usage.Period;
import io.github.headgate.core.policy.Caller;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One quota as the endpoint shows it. The counts are this instance's, for all quotas of the name.
 *
 * @param keys those that have used the most of their limits, as this instance last saw them
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record QuotaView(
        String name,
        long limit,
        String per,
        long spent,
        long refused,
        @Nullable List<KeyUsage> keys) {

    /** How one key stands in one quota. */
    public record KeyUsage(String quota, String key, long limit, long used, long remaining, String resetsAt) {

        static KeyUsage of(String quota, String key, long limit, long used, Period period) {
            return new KeyUsage(
                    quota,
                    key,
                    limit,
                    used,
                    Math.max(0, limit - used),
                    Instant.ofEpochSecond(period.end()).toString());
        }
    }

    public static List<QuotaView> all(PolicyHandle policy, boolean withKeys) {
        return Facades.unwrap(policy).quotas().stream()
                .map(quota -> of(quota, withKeys))
                .toList();
    }

    private static QuotaView of(ActiveQuota quota, boolean withKeys) {
        QuotaOptions options = quota.options();
        return new QuotaView(
                options.name(),
                options.limit(),
                options.per().label(),
                quota.statistics().spent.sum(),
                quota.statistics().refused.sum(),
                withKeys
                        ? quota.fullestKeys().stream()
                                .map(key ->
                                        KeyUsage.of(options.name(), key.key(), key.limit(), key.used(), key.period()))
                                .toList()
                        : null);
    }

    /** The caller's key in each quota of the policy. It spends nothing, and it blocks. */
    public static List<KeyUsage> standingOf(Caller caller, ActivePolicy policy) {
        QuotaCheck check = new QuotaCheck(
                policy.quotas().stream()
                        .map(quota -> new QuotaLine.Member(policy.name(), quota, false))
                        .toList(),
                caller);
        check.read().join();
        return check.lines().stream()
                .map(line -> KeyUsage.of(line.options().name(), line.key(), line.limit(), line.used(), line.period()))
                .toList();
    }
}
