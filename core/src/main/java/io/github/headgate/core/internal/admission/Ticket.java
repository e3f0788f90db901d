package io.github.headgate.core.internal.admission;

import io.github.headgate.core.internal.charge.BodyReceipt;
import io.github.headgate.core.internal.charge.Receipt;
import io.github.headgate.core.internal.policy.Selector;
import io.github.headgate.core.internal.table.KeyHasher;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request, from its first test to its end, also when it is forwarded. It gives the decision, and hears how
 * the request goes on. Its {@link Ledger} settles or undoes the claims by that.
 *
 * <p>Safe for any thread: its monitor guards it and its claims. Read the decision once {@link #pending} is done.
 */
public final class Ticket extends Ledger {

    enum Mode {
        DECIDE,
        /** Decides too, but for a request that the instance's totals have counted already. */
        BY_KEY,
        /** Tests all, and takes and counts nothing. */
        FORECAST,
        /** Tests the rate limits by what this instance knows. It takes nothing, and counts only a refusal. */
        SCREEN;

        boolean takes() {
            return this == DECIDE || this == BY_KEY;
        }
    }

    /** Stands in for the policy of a refusal that is a ban. The dot keeps it apart from every configured name. */
    public static final String BAN = "headgate.ban";

    final Mode mode;
    Plan plan;

    /** Null unless the client is banned. */
    @Nullable
    Duration ban;

    boolean counted;

    boolean deciding = true;
    Steps.@Nullable Awaited awaited;

    private RequestView request;

    private @Nullable CompletableFuture<?> pending;

    private boolean wantsOtherInstance;
    private boolean ended;
    private boolean usageReported;

    Ticket(Mode mode, Plan plan, RequestView request) {
        this.mode = mode;
        this.plan = plan;
        this.request = request;
    }

    /** As the latest route sees it. */
    public RequestView request() {
        return request;
    }

    /**
     * Null if the latest decision had to wait for nothing. Otherwise it completes with the decision, on the request's
     * scheduler, or fails after a fault. It never completes if the ticket is ended first.
     */
    public @Nullable CompletableFuture<?> pending() {
        return pending;
    }

    /** Null unless the request is refused. */
    public @Nullable Reason reason() {
        return refusal;
    }

    public boolean isRefused() {
        return refusal != null;
    }

    public boolean isAdmitted() {
        return refusal == null && progress.reached(Progress.ADMITTED);
    }

    /** By {@link #end}, a refusal or a fault. */
    public synchronized boolean isEnded() {
        return ended;
    }

    /** Whether the instance that was picked is full, and the balancer is to pick again. */
    public boolean wantsOtherInstance() {
        return wantsOtherInstance;
    }

    /** What the limits found. */
    public Findings findings() {
        return new Findings(this);
    }

    /** What the gateway has to do for the policies while the request goes on. */
    public Duties duties() {
        return plan.duties;
    }

    /** Where to report the tries at the latest route's upstream; null if no policy learns from them. */
    public synchronized @Nullable Feedback feedback() {
        return isAdmitted() && (plan.duties.permits() || !plan.adaptive.isEmpty()) ? new Feedback(this) : null;
    }

    /** Says where to learn what the request has cost. */
    public synchronized void watch(Receipt latest) {
        receipt = latest;
    }

    /** The gateway is about to try an upstream, so from now on no refusal gives the rate limits back. */
    public synchronized void onTry() {
        if (isAdmitted()) {
            advance(Progress.TRIED);
        }
    }

    /** An upstream or the application has the whole request, so from now on it is billed. */
    public synchronized void onServed() {
        if (isAdmitted()) {
            advance(Progress.SERVED);
        }
    }

    /** Charges the quotas what a response that is still streaming has cost until now. */
    public synchronized void chargeSoFar(BodyReceipt streamed) {
        for (Claim claim = claims; claim != null; claim = claim.next) {
            if (!claim.ended && claim.progress.reached(Progress.SERVED)) {
                claim.chargeSoFar(streamed);
            }
        }
    }

    /** Gives back every permit ahead of its time. Outcomes may still be reported. */
    public synchronized void releasePermits() {
        endEach(PermitClaim.class::isInstance);
    }

    /** Sheds a request whose wait the gateway has given up, as when a circuit breaker's time runs out. */
    public synchronized void stopWaiting() {
        if (deciding && awaited instanceof Wait wait) {
            wait.refuseNow(Reason.SHED);
        }
        if (deciding) {
            end();
        }
    }

    /** Call it however the request ends. It is safe to repeat. One that leaves while it waits for a permit is shed. */
    public void end() {
        reach(Milestone.END);
    }

    /** Ends the claims that last until then: each is charged if the request came far enough for it, or else undone. */
    public synchronized void reach(Milestone milestone) {
        ended |= milestone == Milestone.END;
        try {
            // Before the wait is closed, since a turn is given back from its place in the queue.
            endEach(claim -> claim.limit.endsAt().compareTo(milestone) <= 0);
        } finally {
            if (ended && awaited != null) {
                giveUp(awaited);
            }
        }
        if (isAdmitted()) {
            Counting.count(this);
            if (milestone.compareTo(Milestone.BODY) >= 0 && plan.duties.metering() != Duties.Metering.NONE) {
                reportUsage();
            }
        }
    }

    /** Once for the request, however many limits it has paid. */
    private void reportUsage() {
        BodyReceipt body = receipt.body();
        if (usageReported || body.status() / 100 != 2) {
            return;
        }
        usageReported = true;
        EngineState state = plan.engine.state();
        BodyReceipt.Job job = body.job();
        String model = request.valueOf(Selector.MODEL);
        boolean running = job != null && job.running();
        if (plan.readsResult(request)) {
            if (job != null && !running) {
                state.jobs.onResult(job.id(), body);
            }
        } else if (job != null && running && plan.chargesModels) {
            state.jobs.defer(
                    job.id(),
                    new DeferredCharge.OnMeters(model == null ? "" : KeyHasher.printable(model)),
                    plan.shared);
        } else {
            state.countTokens(plan.engine.policySet().prices(), model, body);
        }
    }

    private void giveUp(Steps.Awaited cause) {
        if (deciding && cause instanceof Wait wait && wait.claim instanceof PermitClaim) {
            wait.refuseNow(Reason.SHED);
        }
        cause.close();
    }

    /** Whether it is too late for a round. The dry runs are judged even after the request has ended. */
    boolean ended(Round.Phase phase) {
        return ended && phase != Round.Phase.DRY_BODY;
    }

    void admit() {
        deciding = false;
        advance(Progress.ADMITTED);
        // An instance's limiter may still change the result.
        if (mode.takes() && !(plan.duties.instances() && request.isLoadBalanced())) {
            Counting.count(this);
        }
    }

    void refuse(Reason found) {
        Claim named = Findings.named(this, found);
        refusal = named == null ? found : named.refusal;
        deciding = false;
        if (mode != Mode.FORECAST) {
            Counting.count(this);
        }
        end();
    }

    boolean refuseIfBanned(@Nullable Duration timeLeft) {
        if (timeLeft != null) {
            ban = timeLeft;
            refuse(Reason.BANNED);
        }
        return timeLeft != null;
    }

    /** Starts the decision for the route that the request has been forwarded to. */
    void forward(RequestView view) {
        Counting.count(this);
        request = view;
        progress = Progress.TAKEN;
        counted = false;
        decideAgain();
    }

    /** Starts the decision for one try, which takes the place of the try before. */
    void tryInstance() {
        remove(claim -> claim.round.phase == Round.Phase.INSTANCE);
        decideAgain();
    }

    private void decideAgain() {
        if (awaited != null) {
            awaited.close();
        }
        deciding = true;
        wantsOtherInstance = false;
        pending = null;
    }

    void pickOtherInstance() {
        deciding = false;
        wantsOtherInstance = true;
    }

    void admitToInstance() {
        deciding = false;
        Counting.count(this);
    }

    /** The decision will be made later, and perhaps on another thread. */
    void suspend() {
        pending = pending == null ? new CompletableFuture<>() : pending;
    }

    /** After a fault the request goes on unlimited, and holds nothing. */
    synchronized void abandon(Throwable fault) {
        deciding = false;
        try {
            end();
        } catch (RuntimeException another) {
            fault.addSuppressed(another);
        }
    }
}
