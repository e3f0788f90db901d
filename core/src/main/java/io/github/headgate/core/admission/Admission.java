package io.github.headgate.core.admission;

import io.github.headgate.core.rate.Evaluation;
import io.github.headgate.core.rate.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Decides one request, and counts the result. */
final class Admission implements Terms {

    private final Generation generation;
    private final Selection selection;
    private final Request request;
    private final Permits permits;

    Admission(Generation generation, Selection selection, Request request) {
        this.generation = generation;
        this.selection = selection;
        this.request = request;
        this.permits = new Permits(generation.limiters(), selection, request);
    }

    @Override
    public double factorFor(String policy) {
        int index = selection.names().indexOf(policy);
        return generation.factorFor(selection.policy(index), selection.ledger(index), request.service());
    }

    @Override
    public boolean isSuspended(String policy) {
        return selection.runsDry(policy);
    }

    @Override
    public boolean openGate(List<String> wouldReject) {
        return permits.take(wouldReject);
    }

    Decision decide() {
        try {
            return conclude(generation.engine().evaluate(selection.names(), request, this));
        } catch (RuntimeException e) {
            permits.release(true);
            throw e;
        }
    }

    CompletionStage<Decision> decideShared() {
        return CompletableFuture.completedFuture(generation.engine())
                .thenCompose(engine -> engine.evaluateShared(selection.names(), request, this))
                .thenApply(this::conclude)
                .whenComplete((decision, fault) -> {
                    if (!(decision instanceof Decision.Admitted)) {
                        permits.release(true);
                    }
                });
    }

    /** Refuses a request that {@link #decide} would refuse for its rate; otherwise changes nothing. */
    Decision.@Nullable Limited screen() {
        return generation.engine().peek(selection.names(), request, this) instanceof Evaluation.Limited limited
                ? (Decision.Limited) conclude(limited)
                : null;
    }

    private Decision conclude(Evaluation evaluation) {
        List<String> wouldReject = countDryRuns(evaluation.wouldReject());
        if (evaluation instanceof Evaluation.Admitted admitted) {
            for (int i = 0; i < selection.size(); i++) {
                if (!wouldReject.contains(selection.policy(i).name())) {
                    selection.ledger(i).allowed.increment();
                }
            }
            return new Decision.Admitted(
                    admitted,
                    new Passage(generation, selection, request, this, permits, evaluation.wouldReject()),
                    wouldReject);
        }
        if (evaluation instanceof Evaluation.Limited limited) {
            ledgerOf(limited.quota().policy()).limited.increment();
            for (String policy : limited.violated()) {
                generation.controller().recordLimited(policy, request.service());
            }

            return new Decision.Limited(limited);
        }
        Decision.Refused refused = evaluation instanceof Evaluation.Unavailable unavailable
                ? new Decision.Unavailable(unavailable.policy(), wouldReject)
                : permits.shed(wouldReject);
        ledgerOf(refused.policy()).shed.increment();
        return refused;
    }

    /** Counts and returns the dry policies that would refuse, for their rate or their concurrency. */
    private List<String> countDryRuns(List<String> overRate) {

        List<String> found = List.of();
        for (int i = 0; i < selection.size(); i++) {
            String policy = selection.policy(i).name();
            if (selection.runsDry(i) && (overRate.contains(policy) || permits.wouldShed(policy))) {
                selection.ledger(i).wouldReject.increment();
                found = new ArrayList<>(found);
                found.add(policy);
            }
        }
        return found;
    }

    private Ledger ledgerOf(String policy) {
        return selection.ledger(selection.names().indexOf(policy));
    }
}
