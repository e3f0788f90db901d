package io.github.headgate.internal.endpoint.view;

import io.github.headgate.core.internal.admission.ActivePolicy;
import io.github.headgate.core.internal.admission.Counts;
import io.github.headgate.core.internal.admission.PolicyState;
import java.time.Duration;

/** What a dry run has seen in the {@code seconds} since it began, or since its limits last changed. */
public record TrialView(long seconds, long requests, long wouldReject, double share) {

    static TrialView of(ActivePolicy policy) {
        PolicyState.Trial start = policy.state().trial;
        Counts counts = policy.counts();
        long wouldReject = counts.wouldReject() - start.wouldReject();
        long requests = counts.allowed() - start.allowed() + wouldReject;
        return new TrialView(
                Phrases.seconds(Duration.ofNanos(policy.now() - start.startedAt())),
                requests,
                wouldReject,
                (double) wouldReject / (double) Math.max(1, requests));
    }
}
