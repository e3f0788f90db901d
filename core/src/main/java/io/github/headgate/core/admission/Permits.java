package io.github.headgate.core.admission;

import io.github.headgate.core.concurrency.AdaptiveConcurrencyLimiter;
import io.github.headgate.core.concurrency.ConcurrencyLimiters;
import io.github.headgate.core.concurrency.Permit;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.policy.Priority;
import io.github.headgate.core.rate.Keys;
import io.github.headgate.core.signal.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One request's claims on the concurrency limits of its policies.
 *
 * <p>All that may be slow happens in the constructor, because {@link #take} runs under the rate engine's locks. Only
 * the deciding thread writes; a permit itself may be released from any thread.
 */
final class Permits {

    private static final class Claim {
        final String policy;
        final AdaptiveConcurrencyLimiter limiter;
        final long fairShareKey;
        final boolean dryRun;
        final boolean heldForBody;

        @Nullable
        Permit permit;

        boolean wouldShed;

        Claim(
                String policy,
                AdaptiveConcurrencyLimiter limiter,
                long fairShareKey,
                boolean dryRun,
                boolean heldForBody) {
            this.policy = policy;
            this.limiter = limiter;
            this.fairShareKey = fairShareKey;
            this.dryRun = dryRun;
            this.heldForBody = heldForBody;
        }
    }

    private final List<Claim> claims = new ArrayList<>(0);
    private final Priority priority;
    private @Nullable Claim shedBy;

    Permits(ConcurrencyLimiters limiters, Selection selection, Request request) {
        priority = selection.priority();
        for (int i = 0; i < selection.size() && !request.service().isEmpty(); i++) {
            Policy policy = selection.policy(i);
            AdaptiveConcurrencyLimitOptions options = policy.concurrency();
            if (options != null) {
                claims.add(new Claim(
                        policy.name(),
                        Objects.requireNonNull(limiters.limiterFor(policy.name(), request.service())),
                        Keys.fingerprint(options.fairShare(), request),
                        selection.runsDry(i),
                        options.releaseOn() == AdaptiveConcurrencyLimitOptions.ReleaseOn.BODY));
            }
        }
    }

    /** Takes every live permit or none. A dry policy is asked too, unless its own rate limits would have refused. */
    boolean take(List<String> wouldReject) {
        for (Claim claim : claims) {
            if (claim.dryRun ? !wouldReject.contains(claim.policy) : shedBy == null) {
                claim.permit = claim.limiter.tryAcquire(priority, claim.fairShareKey);
                claim.wouldShed = claim.permit == null && claim.dryRun;
                shedBy = claim.permit == null && !claim.dryRun ? claim : shedBy;
            }
        }
        if (shedBy != null) {
            release(true);
        }
        return shedBy == null;
    }

    Decision.Shed shed(List<String> wouldReject) {
        Claim claim = Objects.requireNonNull(shedBy);
        return new Decision.Shed(claim.policy, claim.limiter.limit(), wouldReject);
    }

    boolean wouldShed(String policy) {
        for (Claim claim : claims) {
            if (claim.wouldShed && claim.policy.equals(policy)) {
                return true;
            }
        }
        return false;
    }

    boolean isEmpty() {
        return claims.isEmpty();
    }

    void record(Outcome outcome, long latencyNanos) {
        for (Claim claim : claims) {
            if (claim.permit != null) {
                claim.permit.record(outcome, latencyNanos);
            }
        }
    }

    void release(boolean evenIfHeldForBody) {
        for (Claim claim : claims) {
            if (claim.permit != null && (evenIfHeldForBody || !claim.heldForBody)) {
                claim.permit.release();
            }
        }
    }
}
