package io.github.headgate.actuate.internal.view;

import io.github.headgate.core.internal.pipeline.ActivePolicy;
import io.github.headgate.core.internal.pipeline.PolicyState;
import java.time.Duration;

/** What a dry run has seen in the {@code seconds} since it began, or since its limits last changed. */
public record TrialView(long seconds, long requests, long wouldReject, double share) {

    static TrialView of(ActivePolicy policy) {
        PolicyState state = policy.state();
        PolicyState.Trial start = state.trial;
        long wouldReject = state.wouldReject.sum() - start.wouldReject();
        long requests = state.allowed.sum() - start.allowed() + wouldReject;
        return new TrialView(
                PolicyView.seconds(Duration.ofNanos(policy.now() - start.startedAt())),
                requests,
                wouldReject,
                (double) wouldReject / (double) Math.max(1, requests));
    }
}
