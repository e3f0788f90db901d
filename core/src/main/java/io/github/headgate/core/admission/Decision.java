package io.github.headgate.core.admission;

import io.github.headgate.core.rate.Evaluation;
import java.util.List;

/**
 * What becomes of a request.
 *
 * @deprecated Only the deprecated methods of {@link Generation} use it.
 */
@Deprecated
public sealed interface Decision {

    /** The dry policies that would have refused, most specific first. */
    List<String> wouldReject();

    /** The request passes. Its {@code passage} must be {@linkplain Passage#close closed}, however it ends. */
    record Admitted(Evaluation.Admitted budget, Passage passage, List<String> wouldReject) implements Decision {}

    sealed interface Refused extends Decision {

        /** The policy to name to the client. */
        String policy();
    }

    /** Over a rate limit. */
    record Limited(Evaluation.Limited budget) implements Refused {

        @Override
        public String policy() {
            return budget.quota().policy();
        }

        @Override
        public List<String> wouldReject() {
            return budget.wouldReject();
        }
    }

    /** Over a concurrency limit. */
    record Shed(String policy, int limit, List<String> wouldReject) implements Refused {}

    /** The shared store is unreachable, and {@code on-failure} is {@code deny}. */
    record Unavailable(String policy, List<String> wouldReject) implements Refused {}
}
