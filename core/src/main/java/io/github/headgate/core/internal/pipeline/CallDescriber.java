package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import io.github.headgate.core.internal.traffic.EndpointLearner;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.policy.Selector;
import java.util.List;
import java.util.Objects;

/** Describes a request to the limiters: its endpoint, client and priority. One serves all generations of a gateway. */
public final class CallDescriber {

    private static final List<Selector> BY_CONSUMER = List.of(Selector.CREDENTIAL);

    /** The salt is secret, so that nobody can test guesses of a path against an endpoint's label. */
    private final EndpointLearner endpoints = new EndpointLearner(KeyHasher.ENDPOINT_SALT);

    public Endpoint endpointOf(RequestView request) {
        return request.endpointIn(endpoints);
    }

    /** Gives each policy that follows the upstream its {@link AppliedPolicy#call}. */
    void describe(List<AppliedPolicy> policies, RequestView request) {
        Endpoint endpoint = endpointOf(request);
        long client = KeyHasher.fingerprint(BY_CONSUMER, request);
        // Text, because a limiter may keep the label for longer than the request lives.
        String label = Objects.requireNonNullElseGet(request.valueOf(Selector.CREDENTIAL), request::address);
        Priority priority = priorityOf(policies);
        long timeoutNanos = request.responseTimeoutNanos();
        boolean canWait = request.scheduler() != null;
        for (AppliedPolicy applied : policies) {
            AdaptiveConcurrencyLimitOptions concurrency = applied.policy.concurrency;
            List<Selector> fairShare = concurrency == null ? List.of() : concurrency.fairShare();
            applied.call = new Call(
                    priority,
                    fairShare.equals(BY_CONSUMER) ? client : KeyHasher.fingerprint(fairShare, request),
                    client,
                    () -> KeyHasher.printable(label),
                    endpoint,
                    timeoutNanos,
                    canWait && !applied.dryRun ? applied.policy.waitAndSteer().maxWaitNanos() : 0);
        }
    }

    /** That of the most specific policy that states one. No dry run lowers it. */
    private static Priority priorityOf(List<AppliedPolicy> policies) {
        for (AppliedPolicy applied : policies) {
            boolean lowers = applied.policy.priority == Priority.SHEDDABLE;
            if (applied.policy.priority != null && (lowers ? !applied.dryRun : applied.mayGrant)) {
                return applied.policy.priority;
            }
        }
        return Priority.NORMAL;
    }
}
