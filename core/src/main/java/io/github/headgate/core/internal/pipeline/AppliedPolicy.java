package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.concurrency.ConcurrencyLimiter;
import io.github.headgate.core.internal.concurrency.HeldPermit;
import io.github.headgate.core.internal.rate.CompiledRule;
import io.github.headgate.core.internal.rate.PolicyRules;
import io.github.headgate.core.internal.table.ExtendedSelectors;
import io.github.headgate.core.internal.traffic.Call;
import io.github.headgate.core.policy.AdaptiveConcurrencyLimitOptions;
import io.github.headgate.core.policy.Scope;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.signal.Outcome;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A policy as it applies to one request, with the permits that the request holds under it. */
public final class AppliedPolicy implements PolicyRules {

    /** Each one that waits keeps a connection open. */
    private static final int MOST_WAITING = 10_000;

    final ActivePolicy policy;
    final String service;

    /** Read once, so that an override that expires in the middle of a request does not change its treatment. */
    final boolean dryRun;

    /**
     * Whether the policy may lift another or raise the priority: it applies however the request is read, and is not
     * written as a dry run. An operator's dry run keeps this, or it would put the policy's clients under stricter limits.
     */
    boolean mayGrant;

    /** Whether an earlier ticket of the same request has paid the policy's rate limits, and counted the request. */
    boolean paid;

    /** Whether such a ticket is still open, and so still has its places in flight and its reservations. */
    boolean openEarlier;

    /** The limiter of which an earlier ticket of the same request still holds a permit, if any. */
    private @Nullable ConcurrencyLimiter heldEarlier;

    private boolean feedsFactor = true;

    /** Null unless the policy follows the upstream. This and the next two are set before the request is decided. */
    @Nullable
    Call call;

    /** The service's limiter; null if the request needs no permit. */
    @Nullable
    ConcurrencyLimiter limiter;

    /** Whether each instance of the service has a limiter too. The service's own then only holds {@code max-limit}. */
    boolean limitsInstances;

    /** Written only while the request is being decided. A permit itself may be released from any thread. */
    @Nullable
    HeldPermit permit;

    /** The permit of the instance that the current try goes to. */
    volatile @Nullable HeldPermit instancePermit;

    /** Whether this dry run's concurrency limit would have refused. */
    boolean wouldShed;

    /** Whether {@code require-consumer} refuses the request, or would. */
    boolean lacksConsumer;

    /** Whether this dry run would have refused the request's body, or a place in flight. */
    boolean wouldRefuse;

    /** Whether the request is to be refused in any case, and only pays the rules that select by {@code ip}. */
    boolean addressRulesOnly;

    private boolean waited;

    public AppliedPolicy(ActivePolicy policy, String service, boolean dryRun) {
        this.policy = policy;
        this.service = service;
        this.dryRun = dryRun;
        this.mayGrant = !policy.options().dryRun();
    }

    public ActivePolicy policy() {
        return policy;
    }

    @Override
    public List<CompiledRule> rules() {
        if (addressRulesOnly && !paid) {
            return policy.rules.stream()
                    .filter(rule -> rule.selectors().stream()
                            .map(ExtendedSelectors::plain)
                            .anyMatch(Selector.IP::equals))
                    .toList();
        }
        if (paid && !openEarlier && policy.meters()) {
            // A try that has been given up was settled at nothing.
            return policy.rules.stream().filter(rule -> rule.price() != null).toList();
        }
        return paid ? List.of() : policy.rules;
    }

    @Override
    public double factor() {
        return policy.factorFor(service);
    }

    @Override
    public String service() {
        return service;
    }

    @Override
    public boolean isDryRun() {
        return dryRun;
    }

    /** Shortens a {@code max-wait} to what the caller can wait, and to nothing while too many do. */
    long allowedWait(long maxWaitNanos, RequestView request) {
        return maxWaitNanos == 0 || request.scheduler() == null || policy.state.waiting.get() >= MOST_WAITING
                ? 0
                : Math.min(maxWaitNanos, request.patienceNanos());
    }

    /** Takes note that the request met this policy before, on another route or in an earlier try. */
    void follow(AppliedPolicy earlier, boolean stillHeld) {
        paid = true;
        openEarlier |= stillHeld;
        heldEarlier = stillHeld && earlier.limiter != null ? earlier.limiter : heldEarlier;
        // A fallback's success must not hide the first upstream's failure from a factor that they share.
        feedsFactor &= earlier.service.isEmpty()
                || earlier.service.equals(service)
                || (policy.adaptive != null && policy.adaptive.scope() == Scope.SERVICE);
    }

    /** Returns whether the policy follows the upstream. A request that stays inside the gateway has no service. */
    boolean findLimiter(RequestView request) {
        if (policy.concurrency != null && !service.isEmpty()) {
            ConcurrencyLimiter own = policy.limiterFor(service);
            limiter = own.equals(heldEarlier) ? null : own;
            limitsInstances = limiter != null && policy.limitsInstances() && request.isLoadBalanced();
        }
        return limiter != null || (policy.adaptive != null && !service.isEmpty());
    }

    boolean tryAcquire() {
        if (limiter != null && permit == null) {
            permit = limitsInstances ? limiter.tryAcquireUpToMax() : limiter.tryAcquire(Objects.requireNonNull(call));
        }
        boolean granted = limiter == null || permit != null;
        wouldShed = dryRun && !granted;
        return granted;
    }

    /** Null if the request may not wait. It waits once for each limiter, so that two full ones cannot keep it for ever. */
    @Nullable
    CompletableFuture<@Nullable HeldPermit> waitForPermit(Ticket ticket) {
        if (waited || limitsInstances) {
            return null;
        }
        waited = true;
        return PermitWait.start(Objects.requireNonNull(limiter), this, ticket);
    }

    /** Gives back the permit of a request that is not admitted, so that it can ask again. */
    void cancelPermit() {
        release();
        permit = null;
    }

    void recordOutcome(Outcome outcome, long latencyNanos) {
        HeldPermit learning = limitsInstances ? instancePermit : permit;
        if (learning != null) {
            learning.record(outcome, latencyNanos);
        }
        if (feedsFactor) {
            policy.recordOutcome(service, call, outcome, latencyNanos);
        }
    }

    void recordDeparture(long elapsedNanos) {
        HeldPermit learning = limitsInstances ? instancePermit : permit;
        if (learning != null) {
            learning.callerLeft(elapsedNanos);
        }
        if (call != null && feedsFactor) {
            policy.recordDeparture(service, call, elapsedNanos);
        }
    }

    void releaseAtHeaders() {
        if (policy.concurrency != null
                && policy.concurrency.releaseOn() == AdaptiveConcurrencyLimitOptions.ReleaseOn.HEADERS) {
            release();
        }
    }

    void release() {
        if (permit != null) {
            permit.release();
        }
        releaseInstance();
    }

    void releaseInstance() {
        HeldPermit held = instancePermit;
        if (held != null) {
            held.release();
        }
    }
}
