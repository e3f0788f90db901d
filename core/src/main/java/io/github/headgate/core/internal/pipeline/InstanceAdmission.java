package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The last stage for a load-balanced service: a permit of the instance that the balancer picked, for each try. It comes
 * after the ticket is admitted, since nobody knows the instance earlier, so a refusal here refunds the rate limits.
 *
 * <p>Used by one thread at a time, while the ticket may be closed by another.
 */
public final class InstanceAdmission {

    /** Each pick runs the balancer again. So few find room if a third of the instances have it, 94 times in 100. */
    private static final int MOST_PICKS = 7;

    private final Ticket ticket;
    private final List<AppliedPolicy> policies;
    private @Nullable AppliedPolicy full;
    private @Nullable ConcurrencyLimiter fullLimiter;
    private int picks;

    InstanceAdmission(Ticket ticket) {
        this.ticket = ticket;
        this.policies = new ArrayList<>(ticket.policies());
        policies.removeIf(applied -> !applied.limitsInstances);
    }

    /** Whether a request for a full instance may be given to the balancer again. */
    public boolean steers() {
        return policies.stream()
                .anyMatch(applied ->
                        !applied.dryRun && applied.policy.waitAndSteer().steer());
    }

    /** Takes the instance's permits, in place of those of an earlier try. */
    public boolean tryAcquire(String instance) {
        picks++;
        releaseAll();
        return acquireTheRest(instance);
    }

    /**
     * Whether to pick again after {@link #tryAcquire} has failed. The number of picks is odd, so that with round robin
     * over two full instances the requests do not all end up waiting for the same one.
     */
    public boolean shouldPickAgain() {
        AppliedPolicy applied = Objects.requireNonNull(full);
        int known = applied.policy.instancesOf(applied.service).size();
        return applied.policy.waitAndSteer().steer() && picks < Math.min(MOST_PICKS, 2 * known + 1);
    }

    /** Follows a failed {@link #tryAcquire}. Null if the ticket is refused at once; else done when it is refused or may go. */
    public @Nullable CompletableFuture<?> waitOrRefuse(String instance) {
        AppliedPolicy awaited = Objects.requireNonNull(full);
        CompletableFuture<@Nullable HeldPermit> wait =
                PermitWait.start(Objects.requireNonNull(fullLimiter), awaited, ticket);
        if (wait == null) {
            refuse();
            return null;
        }
        return wait.thenAccept(permit -> {
            awaited.instancePermit = permit;
            if (permit == null || !acquireTheRest(instance)) {
                refuse();
            }
        });
    }

    private boolean acquireTheRest(String instance) {
        for (AppliedPolicy applied : policies) {
            if (applied.instancePermit == null) {
                ConcurrencyLimiter limiter =
                        applied.policy.instancesOf(applied.service).of(instance);
                applied.instancePermit = limiter.tryAcquire(Objects.requireNonNull(applied.call));
                if (applied.instancePermit == null && applied.dryRun) {
                    applied.wouldShed = true;
                } else if (applied.instancePermit == null) {
                    full = applied;
                    fullLimiter = limiter;
                    releaseAll();
                    return false;
                }
            }
        }
        picks = 0;

        ticket.count();
        if (ticket.isClosed()) {
            releaseAll();
        }
        return true;
    }

    private void refuse() {
        ticket.releasePermits();

        String policy = Objects.requireNonNull(full).policy.name;
        ticket.refuse(
                Ticket.State.SHED,
                ticket.rateCheck(),
                List.of(policy),
                Objects.requireNonNull(fullLimiter).limit());
    }

    private void releaseAll() {
        for (AppliedPolicy applied : policies) {
            applied.releaseInstance();
            applied.instancePermit = null;
        }
    }
}
