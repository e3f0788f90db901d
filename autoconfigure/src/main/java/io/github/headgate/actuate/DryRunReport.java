package io.github.headgate.actuate;

import io.github.headgate.core.admission.PolicyHandle;
import io.github.headgate.gateway.Generations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What enforcing a dry policy would refuse: a share of the requests that it has seen, and the keys most affected. */
record DryRunReport(
        long requests, long wouldReject, double share, List<KeyView> keys, List<QuotaView.KeyUsage> quotas) {

    /** By policy, for those that run dry now. */
    static Map<String, DryRunReport> of(Generations generations) {
        Map<String, DryRunReport> reports = new LinkedHashMap<>();
        for (PolicyHandle handle : generations.policies()) {
            if (handle.runsDry()) {
                PolicyView view = PolicyView.of(handle, true);
                long requests = view.allowed() + view.wouldReject();
                List<KeyView> refused = Objects.requireNonNull(view.keys()).stream()
                        .filter(key -> key.refused() > 0)
                        .toList();
                reports.put(
                        handle.policy().name(),
                        new DryRunReport(
                                requests,
                                view.wouldReject(),
                                (double) view.wouldReject() / Math.max(1, requests),
                                refused,
                                view.quotas().stream()
                                        .flatMap(quota -> Objects.requireNonNull(quota.keys()).stream())
                                        .filter(key -> key.used() > key.limit())
                                        .toList()));
            }
        }
        return reports;
    }
}
