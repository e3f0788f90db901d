package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.table.KeyHasher;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.internal.traffic.Endpoint;
import io.github.headgate.core.internal.traffic.EndpointLearner;
import java.util.List;
import java.util.Objects;

/** Describes a request to the limiters: its endpoint, client and priority. Safe for any thread. */
public final class CallDescriber {

    private static final List<Selector> BY_CONSUMER = List.of(Selector.CREDENTIAL);

    /** The salt is secret, so that nobody can test guesses of a path against an endpoint's label. */
    private final EndpointLearner endpoints = new EndpointLearner(KeyHasher.ENDPOINT_SALT);

    Endpoint endpointOf(RequestView request) {
        return request.endpointIn(endpoints, KeyHasher.fingerprint(BY_CONSUMER, request));
    }

    /** For a request that nobody has sent. */
    public Endpoint lookUp(RequestView request) {
        return request.endpointIn(endpoints, EndpointLearner.NOBODY);
    }

    Call describe(Plan plan, AppliedPolicy policy, RequestView request) {
        AdaptiveConcurrencyLimitOptions concurrency = policy.policy().options().concurrency();
        List<Selector> fairShare = concurrency == null ? List.of() : concurrency.fairShare();
        long client = KeyHasher.fingerprint(BY_CONSUMER, request);
        // Text, because a limiter may keep the label for longer than the request lives.
        String label = Objects.requireNonNullElseGet(request.valueOf(Selector.CREDENTIAL), request::address);
        long maxWait = 0;
        if (concurrency != null && !policy.dryRun() && request.scheduler() != null) {
            maxWait = concurrency.maxWait() == null
                    ? Call.AUTOMATIC
                    : Math.min(concurrency.maxWait().toNanos(), request.patienceNanos());
        }
        return new Call(
                plan.priority,
                fairShare.equals(BY_CONSUMER) ? client : KeyHasher.fingerprint(fairShare, request),
                client,
                () -> KeyHasher.printable(label),
                request.endpointIn(endpoints, client),
                request.responseTimeoutNanos(),
                maxWait,
                request.queuedNanos());
    }
}
