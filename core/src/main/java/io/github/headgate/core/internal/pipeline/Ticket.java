package io.github.headgate.core.internal.pipeline;

import io.github.headgate.core.internal.quota.QuotaCheck;
import io.github.headgate.core.internal.quota.QuotaLine;
import io.github.headgate.core.internal.rate.RateCheck;
import io.github.headgate.core.internal.statistics.RequestTotals;
import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Selector;
import io.github.headgate.core.rate.Receipt;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The result of admission for one request. It says what to answer, and hears how an admitted request goes on: each try
 * at the upstream, the response's headers, its cost and its end.
 *
 * <p>One thread at a time decides it, and publishes the findings by writing {@link #state} last. After that, and for
 * {@link #close} at any time, it is safe for any thread.
 */
public final class Ticket {

    public enum State {
        /** No policy has decided: none applies, the decision is {@linkplain #pending pending}, or the client left first. */
        UNDECIDED,
        ADMITTED,
        /** Over a rate limit. */
        LIMITED,
        /** Over a concurrency limit. */
        SHED,
        /** The shared store is unreachable, and {@code on-failure} is {@code deny}. */
        STORE_UNREACHABLE,
        /** Over a quota. */
        OVER_QUOTA,
        /** A policy has {@code require-consumer}, and the request has none. */
        NO_CONSUMER,
        /** The request's consumer must be known, and the directory could not be asked. */
        DIRECTORY_UNREACHABLE,
        /** An operator has banned the client. */
        BANNED,
        /** Over an in-flight limit. */
        OVER_IN_FLIGHT,
        /** Its prompt alone is larger than a budget. */
        NEVER_FITS,
        /** A policy needs its body, which is malformed or ambiguous. */
        BAD_BODY,
        BODY_TOO_LARGE,
        BODY_TOO_SLOW,
        /** The bodies of other requests have used up the memory for them. */
        NO_ROOM_FOR_BODY;

        /** Whether a refusal is for what the client did, and not for the state of the gateway or the upstream. */
        public boolean blamesClient() {
            return switch (this) {
                case LIMITED,
                        BANNED,
                        OVER_QUOTA,
                        NO_CONSUMER,
                        OVER_IN_FLIGHT,
                        NEVER_FITS,
                        BAD_BODY,
                        BODY_TOO_LARGE,
                        BODY_TOO_SLOW -> true;
                case UNDECIDED, ADMITTED, SHED, STORE_UNREACHABLE, DIRECTORY_UNREACHABLE, NO_ROOM_FOR_BODY -> false;
            };
        }

        /** Whether the same request would be refused again, however long its client waited. */
        public boolean isFinal() {
            return this == NO_CONSUMER || this == NEVER_FITS || this == BAD_BODY || this == BODY_TOO_LARGE;
        }
    }

    /** Stands in for the policy of a refusal that is a ban. The dot keeps it apart from every configured name. */
    public static final String BAN = "headgate.ban";

    final Pipeline pipeline;

    private final RequestView request;
    private final @Nullable Ticket predecessor;
    private List<AppliedPolicy> policies = List.of();
    private @Nullable CompletableFuture<?> pending;
    private @Nullable RateCheck check;
    private List<String> violated = List.of();

    /** Null unless the request owes a quota. */
    @Nullable
    QuotaCheck quotas;

    /** The live policies whose {@code require-consumer} the request does not meet. */
    List<String> lackingConsumer = List.of();

    /** Null unless the request is admitted in stages. */
    volatile @Nullable Holdings holdings;

    /** What is wrong with a refused body. */
    @Nullable
    String detail;

    /** How much longer a banned client is refused. */
    long banNanos;

    private @Nullable InstanceAdmission instances;
    private long limit;
    private volatile State state = State.UNDECIDED;

    private boolean settled;
    private boolean counted;
    private volatile @Nullable RateCheck charged;
    private volatile @Nullable Future<?> awaited;
    private volatile boolean closed;
    private volatile boolean reachedUpstream;

    public Ticket(Pipeline pipeline, RequestView request, @Nullable Ticket predecessor) {
        this.predecessor = predecessor;
        this.pipeline = pipeline;
        this.request = request;
    }

    public RequestView request() {
        return request;
    }

    /** The request's ticket before this one, if it was forwarded or tried again. */
    public @Nullable Ticket predecessor() {
        return predecessor;
    }

    /** Whether an earlier ticket's headers describe a window with less left. */
    public boolean hasTighterPredecessor() {
        for (Ticket earlier = predecessor; earlier != null; earlier = earlier.predecessor) {
            RateCheck found = earlier.check;
            if (found != null
                    && found.window() != null
                    && found.remaining() < rateCheck().remaining()) {
                return true;
            }
        }
        return false;
    }

    /** The policies that apply, most specific first. */
    public List<AppliedPolicy> policies() {
        return policies;
    }

    /** Null if nothing had to be waited for. Otherwise it completes with the decision, or fails after a fault. */
    public @Nullable CompletableFuture<?> pending() {
        return pending;
    }

    public State state() {
        return state;
    }

    public boolean isRefused() {
        State now = state;
        return now != State.UNDECIDED && now != State.ADMITTED;
    }

    /** The policies that refuse, most specific first. The first is the one to name to the client. */
    public List<String> violated() {
        return violated;
    }

    /** The refusing windows as the IETF headers name them, or else just {@link #violated}. */
    public List<String> violatedAsInHeaders() {
        return pipeline.responses().violatedIn(this);
    }

    /** The dry-run policies that would have refused, most specific first. */
    public List<String> wouldReject() {
        List<String> names = List.of();
        for (int i = 0; i < policies.size(); i++) {
            if (wouldReject(policies.get(i))) {
                names = new ArrayList<>(names);
                names.add(policies.get(i).policy.name);
            }
        }
        return names;
    }

    private boolean wouldReject(AppliedPolicy applied) {
        return applied.dryRun
                && (applied.wouldShed
                        || applied.lacksConsumer
                        || applied.wouldRefuse
                        || (check != null && check.overDryLimits().contains(applied.policy.name))
                        || (quotas != null && quotas.isOverLimitOf(applied.policy.name)));
    }

    /** The selectors of the rate limit or quota by which the policy refuses, or would. Null if it is by neither. */
    public @Nullable List<Selector> refusingSelectors(String policy) {
        List<Selector> ofQuota = quotas == null ? null : quotas.refusingSelectors(policy);
        return ofQuota != null || check == null ? ofQuota : check.refusingSelectors(policy);
    }

    /** The stage that is still to come once a load balancer has picked an instance; null if there is none. */
    public @Nullable InstanceAdmission instances() {
        return instances;
    }

    /** Of a refusal: the window's burst, the quota's limit, the concurrency limit, or else 0. */
    public long limit() {
        return limit;
    }

    /** Whether any policy has quotas or {@code require-consumer}. */
    boolean meetsPlan() {
        return anyPolicy(applied -> applied.policy.requiresConsumer || !applied.policy.quotas.isEmpty());
    }

    boolean needsStages() {
        return anyPolicy(applied -> applied.policy.staged != null)
                && request.purpose() == RequestView.Purpose.SERVE
                && lackingConsumer.isEmpty()
                && request.isFollowedToItsEnd();
    }

    /** Null unless the request is admitted in stages. */
    public @Nullable Holdings holdings() {
        return holdings;
    }

    /** Whether this ticket or an earlier one has {@link #holdings}. */
    public boolean hasStages() {
        return holdings != null || (predecessor != null && predecessor.hasStages());
    }

    /** Null unless the request is refused for its body. */
    public @Nullable String detail() {
        return detail;
    }

    /** The quota that the headers describe, which may be an earlier ticket's; null if none is known. */
    public @Nullable QuotaLine tightestQuota() {
        QuotaLine own = quotas == null ? null : quotas.tightest();
        QuotaLine earlier = predecessor == null || state == State.OVER_QUOTA ? null : predecessor.tightestQuota();
        return own == null || (earlier != null && earlier.remaining() < own.remaining()) ? earlier : own;
    }

    /** Gives back what the request spent of its quotas, when some other limiter has refused it. */
    public void refundQuotas() {
        if (quotas != null) {
            quotas.refund();
        }
    }

    /** What the rate limits found. A ticket has it once it is admitted, limited or shed. */
    public RateCheck rateCheck() {
        return Objects.requireNonNull(check);
    }

    /** The HTTP status of a refusal. */
    public int status() {
        return pipeline.responses().statusOf(state);
    }

    /** Of a refusal, in whole seconds. */
    public Duration retryAfter() {
        return ResponseRules.retryAfter(this);
    }

    /** The headers of the response, whether the request was refused or admitted. */
    public List<ResponseRules.Header> headers(Instant decidedAt, Instant now) {
        RateCheck afterCharge = charged;
        return pipeline.responses().headersOf(this, afterCharge, decidedAt, now);
    }

    /** The names of all such headers, for {@code Access-Control-Expose-Headers}. */
    public String headerNames() {
        return pipeline.responses().headerNames(this);
    }

    public boolean usesSharedStore() {
        return anyPolicy(applied -> applied.policy.usesSharedStore && (!applied.paid || applied.policy.meters()));
    }

    public boolean holdsPermits() {
        return state == State.ADMITTED && anyPolicy(applied -> applied.limiter != null);
    }

    /** Whether any policy learns from the upstream's answers. */
    public boolean wantsOutcomes() {
        return state == State.ADMITTED
                && anyPolicy(applied -> applied.limiter != null || applied.policy.adaptive != null);
    }

    /** Whether any rule spends after the response. */
    public boolean owesCharges() {
        return state == State.ADMITTED && anyPolicy(applied -> applied.policy.chargesAfterwards && !applied.paid);
    }

    /** Whether any policy needs to hear how the request goes on. */
    public boolean needsFollowing() {
        return wantsOutcomes() || owesCharges() || (holdings != null && state == State.ADMITTED);
    }

    public boolean heeds(AdaptiveOptions.OriginSignal signal) {
        return anyPolicy(applied -> applied.policy.heeds(signal));
    }

    /** How an upstream's answer with this status counts. */
    public Outcome outcomeOf(int status) {
        return pipeline.responses().outcomeOf(status);
    }

    /** The request is leaving for the upstream, so from now on no refusal gives it its budgets back. */
    public void onSent() {
        reachedUpstream = true;
    }

    /** Reports one try at the upstream. */
    public void recordOutcome(Outcome outcome, long latencyNanos) {
        for (AppliedPolicy applied : policies) {
            applied.recordOutcome(outcome, latencyNanos);
        }
    }

    /** Reports that the client left during a try, before the upstream's headers. */
    public void recordDeparture(long elapsedNanos) {
        for (AppliedPolicy applied : policies) {
            applied.recordDeparture(elapsedNanos);
        }
    }

    /** Passes the upstream's wish for a pause to the policies that heed this kind of signal. */
    public void backOff(AdaptiveOptions.OriginSignal signal, Duration wait) {
        for (AppliedPolicy applied : policies) {
            if (applied.policy.heeds(signal)) {
                applied.policy.backOff(applied.service, wait);
            }
        }
    }

    /** Gives back the permits that are held until the final response headers. */
    public void onHeaders() {
        if (state == State.ADMITTED) {
            policies.forEach(AppliedPolicy::releaseAtHeaders);
            count();
        }
        if (predecessor != null) {
            predecessor.onHeaders();
        }
    }

    /** Spends what the response costs under rules and quotas with {@code charge}. Null if nothing is owed, or it was paid before. */
    public @Nullable RateCheck settle(Receipt receipt) {
        if (!owesCharges() || !isFirstSettlement()) {
            return null;
        }
        if (quotas != null) {
            quotas.charge(receipt);
        }
        List<AppliedPolicy> paying = new ArrayList<>(policies);
        paying.removeIf(applied -> rateCheck().overDryLimits().contains(applied.policy.name));
        charged = pipeline.rates().charge(paying, request, receipt);
        return charged;
    }

    /** Gives back every permit. Outcomes and charges may still follow. */
    public void releasePermits() {
        if (state == State.ADMITTED) {
            policies.forEach(AppliedPolicy::release);
        }
    }

    /** The request has ended, or its client has left. A decision that is still to come is given up where possible. */
    public void close() {
        closed = true;
        stopWaiting();
        releasePermits();
        if (state == State.ADMITTED) {
            count();
        }
        endHoldings();
    }

    private void endHoldings() {
        Holdings own = holdings;
        if (own != null) {
            own.end();
        }
    }

    /** Gives up whatever the request is waiting for. */
    public void stopWaiting() {
        Future<?> answer = awaited;
        if (answer != null) {
            answer.cancel(false);
        }
    }

    public boolean isClosed() {
        return closed;
    }

    public void apply(List<AppliedPolicy> selected) {
        policies = selected;
        for (Ticket earlier = predecessor; earlier != null; earlier = earlier.predecessor) {
            for (AppliedPolicy met : earlier.policies) {
                selected.removeIf(applied -> met.mayGrant && met.policy.replaces.contains(applied.policy.name));
                for (AppliedPolicy applied : selected) {
                    if (applied.policy.name.equals(met.policy.name)) {
                        applied.follow(met, !earlier.closed);
                    }
                }
            }
        }
    }

    void decidedBy(@Nullable CompletableFuture<?> decision) {
        pending = decision;
    }

    void cancelOnClose(Future<?> answer) {
        awaited = answer;
        if (closed) {
            answer.cancel(false);
        }
    }

    void admit(RateCheck passed) {
        Holdings own = holdings;
        if (own != null) {
            own.onAdmitted(passed);
        }
        check = passed;
        instances = anyPolicy(applied -> applied.limitsInstances) ? new InstanceAdmission(this) : null;
        state = State.ADMITTED;
        if (closed) {
            // The client left while the decision was being made.
            refundQuotas();
            close();
        } else if (instances == null) {
            count();
        }
    }

    void refuse(State reason, @Nullable RateCheck found, List<String> refusing, long exceeded) {
        refundUnlessSent();
        check = found;
        violated = refusing;
        limit = exceeded;
        state = reason;
        count();
        endHoldings();
    }

    boolean refuseIfBanned(@Nullable Duration timeLeft) {
        if (timeLeft != null) {
            banNanos = timeLeft.toNanos();
            refuse(State.BANNED, null, List.of(BAN), 0);
        }
        return timeLeft != null;
    }

    /** A request that is refused after it was admitted, here or by an earlier ticket, spends from no budget. */
    private void refundUnlessSent() {
        List<Ticket> admitted = new ArrayList<>(0);
        for (Ticket each = this; each != null; each = each.predecessor) {
            if (each.reachedUpstream) {
                return;
            } else if (each.state == State.ADMITTED) {
                admitted.add(each);
            }
        }
        for (Ticket each : admitted) {
            each.pipeline.rates().refund(each.rateCheck(), each.request);
            each.refundQuotas();
            Optional.ofNullable(each.holdings).ifPresent(Holdings::onRefunded);
        }
    }

    /** Counts the request for its policies, once, when no instance's limiter can change the result any more. */
    void count() {
        if (isFirstCount()) {
            countForInstance();
            for (int i = 0; i < policies.size(); i++) {
                AppliedPolicy applied = policies.get(i);
                if (!applied.paid || state != State.ADMITTED) {
                    applied.policy.count(
                            this, violated.indexOf(applied.policy.name), wouldReject(applied), applied.service);
                }
            }
        }
    }

    private void countForInstance() {
        RequestTotals totals = pipeline.totals();
        if (state == State.BANNED) {
            totals.banned.increment();
        } else if (state != State.ADMITTED) {
            (state.blamesClient() ? totals.limited : totals.shed).increment();
        } else if (predecessor == null || predecessor.policies.isEmpty()) {
            totals.allowed.increment();
        }
    }

    private synchronized boolean isFirstCount() {
        boolean first = !counted;
        counted = true;
        return first;
    }

    private synchronized boolean isFirstSettlement() {
        boolean first = !settled;
        settled = true;
        return first;
    }

    private boolean anyPolicy(Predicate<AppliedPolicy> test) {
        for (int i = 0; i < policies.size(); i++) {
            if (test.test(policies.get(i))) {
                return true;
            }
        }
        return false;
    }
}
