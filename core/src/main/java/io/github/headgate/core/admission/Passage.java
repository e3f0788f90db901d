package io.github.headgate.core.admission;

import io.github.headgate.core.policy.AdaptiveOptions;
import io.github.headgate.core.policy.Policy;
import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.Receipt;
import io.github.headgate.core.rate.Terms;
import io.github.headgate.core.signal.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** What an admitted request owes its policies: its outcomes, its charges and its permits. Safe for any thread. */
public final class Passage {

    private final Generation generation;
    private final Selection selection;
    private final Request request;
    private final Terms terms;
    private final Permits permits;
    private final List<String> overRate;
    private final AtomicBoolean settled = new AtomicBoolean();

    Passage(
            Generation generation,
            Selection selection,
            Request request,
            Terms terms,
            Permits permits,
            List<String> overRate) {
        this.generation = generation;
        this.selection = selection;
        this.request = request;
        this.terms = terms;
        this.permits = permits;
        this.overRate = overRate;
    }

    /** Whether any policy learns from the upstream's answers. */
    public boolean wantsOutcomes() {
        return !permits.isEmpty() || any(policy -> policy.adaptive() != null);
    }

    public boolean holdsPermits() {
        return !permits.isEmpty();
    }

    /** Whether any rule spends after the response. */
    public boolean owesCharges() {
        return any(Policy::charges);
    }

    /** Reports one attempt at the upstream. */
    public void record(Outcome outcome, long latencyNanos) {
        permits.record(outcome, latencyNanos);
        for (int i = 0; i < selection.size(); i++) {
            if (selection.policy(i).adaptive() != null) {
                generation
                        .controller()
                        .recordOutcome(selection.policy(i).name(), request.service(), outcome, latencyNanos);
            }
        }
    }

    public boolean heeds(AdaptiveOptions.OriginSignal signal) {
        return any(policy -> heeds(policy, signal));
    }

    /** Passes the upstream's wish for a pause to the policies that heed this kind of signal. */
    public void backOff(AdaptiveOptions.OriginSignal signal, Duration wait) {
        for (int i = 0; i < selection.size(); i++) {
            if (heeds(selection.policy(i), signal)) {
                generation.backOff(selection.policy(i), request.service(), wait);
            }
        }
    }

    /** Spends the charges, once, and returns the tightest of the budgets that were charged. */
    public Evaluation.Admitted settle(Receipt receipt) {
        if (!owesCharges() || !settled.compareAndSet(false, true)) {
            return Evaluation.Admitted.UNLIMITED;
        }
        List<String> payers = new ArrayList<>(selection.names());
        payers.removeAll(overRate);
        return generation.engine().charge(payers, request, terms, receipt);
    }

    /** Gives back the permits that are held until the final response headers. */
    public void headersArrived() {
        permits.release(false);
    }

    /** Gives back every permit still held. Outcomes and charges may still follow. */
    public void close() {
        permits.release(true);
    }

    private static boolean heeds(Policy policy, AdaptiveOptions.OriginSignal signal) {
        return policy.adaptive() != null && policy.adaptive().originSignals().contains(signal);
    }

    private boolean any(Predicate<Policy> test) {
        for (int i = 0; i < selection.size(); i++) {
            if (test.test(selection.policy(i))) {
                return true;
            }
        }
        return false;
    }
}
