package io.github.headgate.internal.endpoint.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.policy.Caller;
import io.github.headgate.core.internal.policy.QuotaOptions;
import io.github.headgate.core.internal.policy.Unit;
import io.github.headgate.core.internal.quota.ActiveQuota;
import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.usage.Period;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One quota as the endpoint shows it. The counts are this instance's, for all quotas of the name.
 *
 * @param keys those that have used the most of their limits, by the usage report
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record QuotaView(
        String name,
        Number limit,
        String unit,
        String per,
        Number spent,
        long refused,
        @Nullable List<KeyUsage> keys) {

    /** How one key stands in one quota. */
    public record KeyUsage(
            String quota,
            String key,
            String unit,
            Number limit,
            Number used,
            Number remaining,
            @Nullable String resetsAt) {
        static KeyUsage of(QuotaOptions quota, String key, long limit, long used, Period period) {
            Unit unit = quota.unit();
            return new KeyUsage(
                    quota.name(),
                    key,
                    quota.unitName(),
                    unit.shown(limit),
                    unit.shown(used),
                    unit.shown(Math.max(0, limit - used)),
                    period.shownEnd());
        }
    }

    static QuotaView of(ActiveQuota quota, @Nullable List<KeyUsage> keys) {
        QuotaOptions options = quota.options();
        return new QuotaView(
                options.name(),
                options.unit().shown(options.limit()),
                options.unitName(),
                options.per().label(),
                options.unit().shown(quota.statistics().spent.sum()),
                quota.statistics().refused.sum(),
                keys);
    }

    /** The caller's key in each quota of the policy. It spends nothing, and it blocks. */
    public static List<KeyUsage> standingOf(Caller caller, ActivePolicy policy) {
        List<KeyUsage> standings = new ArrayList<>();
        for (List<QuotaCheck.Member> members : QuotaCheck.Member.byName(policy.quotaMembers(false))) {
            QuotaCheck check = new QuotaCheck(members, 1, caller);
            check.onAnswer(check.quota().standingOf(check.terms(), caller).join(), 0);
            standings.add(KeyUsage.of(
                    check.quota().options(), check.terms().key().shown(), check.limit(), check.used(), check.period()));
        }
        return standings;
    }
}
