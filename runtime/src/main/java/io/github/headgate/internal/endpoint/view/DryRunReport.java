package io.github.headgate.internal.endpoint.view;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.internal.generation.Generations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What enforcing a dry policy would refuse: a share of the requests in the {@code seconds} since it last changed, and the keys most affected. */
public record DryRunReport(
        long seconds,
        long requests,
        long wouldReject,
        double share,
        List<KeyView> keys,
        List<QuotaView.KeyUsage> quotas) {

    /** By policy, for those that run dry now. */
    public static Map<String, DryRunReport> of(Generations generations, Customers customers) {
        Map<String, DryRunReport> reports = new LinkedHashMap<>();
        for (ActivePolicy policy : generations.policies()) {
            if (policy.isDryRun()) {
                PolicyView view = PolicyView.whole(policy, customers);
                TrialView trial = TrialView.of(policy);
                List<KeyView> refused = Objects.requireNonNull(view.keys()).stream()
                        .filter(key -> key.wouldRefuse() > 0)
                        .toList();
                reports.put(
                        policy.name(),
                        new DryRunReport(
                                trial.seconds(),
                                trial.requests(),
                                trial.wouldReject(),
                                trial.share(),
                                refused,
                                view.quotas().stream()
                                        .flatMap(quota -> Objects.requireNonNull(quota.keys()).stream())
                                        .filter(key -> key.used().doubleValue()
                                                > key.limit().doubleValue())
                                        .toList()));
            }
        }
        return reports;
    }
}
