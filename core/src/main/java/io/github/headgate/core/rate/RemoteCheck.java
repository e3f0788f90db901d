package io.github.headgate.core.rate;

import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.RedisOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides one request that has rules in the shared store: peek here, open the gate, ask the store, commit here.
 *
 * <p>A mirrored debt is never above the stored one, so a refusal by the mirror needs no round trip.
 */
final class RemoteCheck {

    private final Clerk clerk;
    private final RemoteStore store;
    private final List<String> policies;
    private final Caller caller;
    private final Terms terms;
    private final long sentAt;
    private final Worksheet sheet = new Worksheet();
    private final List<RemoteLine> lines = new ArrayList<>();
    private boolean unanswered;

    RemoteCheck(Clerk clerk, RemoteStore store, List<String> policies, Caller caller, Terms terms, long nanos) {
        this.clerk = clerk;
        this.store = store;
        this.policies = policies;
        this.caller = caller;
        this.terms = terms;
        this.sentAt = nanos;
    }

    CompletionStage<Evaluation> run() {
        return run(true);
    }

    private CompletionStage<Evaluation> run(boolean mayWait) {
        clerk.fill(sheet, policies, caller, terms, false);
        if (!store.isReachable()) {
            return CompletableFuture.completedFuture(withoutStore(terms));
        }
        Evaluation known = clerk.peek(sheet, terms);
        if (known instanceof Evaluation.Limited) {
            clerk.rank(sheet, caller, sentAt);
            return CompletableFuture.completedFuture(known);
        }
        Worksheet.Line scarce =
                mayWait && known instanceof Evaluation.Admitted admitted ? lineWithOnePlace(admitted) : null;
        return scarce == null ? proceed(known) : takeTurn(scarce, known);
    }

    private Worksheet.@Nullable Line lineWithOnePlace(Evaluation.Admitted known) {
        Quota quota = known.quota();
        for (int i = 0; quota != null && known.remaining() == 1 && i < sheet.size(); i++) {
            Worksheet.Line line = sheet.inPrecedence(i);
            Rule rule = clerk.ruleOf(line);
            if (rule.remote() != null
                    && line.amount > 0
                    && rule.policy().equals(quota.policy())
                    && rule.options().windows().contains(quota.window())) {
                return line;
            }
        }
        return null;
    }

    /** When a throttled key's wait ends, one request asks. The others wait for that answer, which usually refuses them. */
    private CompletionStage<Evaluation> takeTurn(Worksheet.Line line, Evaluation known) {
        ConcurrentMap<Long, CompletableFuture<Boolean>> asking =
                Objects.requireNonNull(clerk.ruleOf(line).remote()).lastPlaces;
        CompletableFuture<Boolean> own = new CompletableFuture<>();
        CompletableFuture<Boolean> earlier = asking.putIfAbsent(line.key, own);
        if (earlier != null) {
            return earlier.thenCompose(answered -> answered
                    ? new RemoteCheck(clerk, store, policies, caller, terms, clerk.now()).run(false)
                    : CompletableFuture.completedFuture(withoutStore(terms)));
        }
        return CompletableFuture.completedFuture(known)
                .thenCompose(this::proceed)
                .whenComplete((evaluation, fault) -> {
                    asking.remove(line.key);
                    own.complete(!unanswered);
                });
    }

    private CompletionStage<Evaluation> proceed(Evaluation known) {
        // Behind a closed gate the store is still asked, because a rate limit outranks shedding.
        boolean open = terms.openGate(known.wouldReject());
        try {
            enterSharedLines(open, known.wouldReject());
            return ask(new GateAsked(terms, open));
        } catch (RuntimeException fault) {
            settle(null);
            throw fault;
        }
    }

    private void enterSharedLines(boolean open, List<String> wouldReject) {
        for (int i = 0; i < sheet.size(); i++) {
            Worksheet.Line line = sheet.inPrecedence(i);
            Rule rule = clerk.ruleOf(line);
            if (rule.remote() != null) {
                lines.add(new RemoteLine(line, rule, caller, open && !wouldReject.contains(rule.policy()), sentAt));
            }
        }
    }

    private CompletionStage<Evaluation> ask(Terms asked) {
        List<RemoteLine> asking = new ArrayList<>();
        List<RemoteStore.Claim> claims = new ArrayList<>();
        for (RemoteLine line : lines) {
            RemoteStore.Claim claim = line.claim();
            if (claim != null) {
                asking.add(line);
                claims.add(claim);
            }
        }
        if (claims.isEmpty()) {
            return CompletableFuture.completedFuture(commit(asked));
        }
        return store.spend(claims).handle((answers, failure) -> {
            if (failure != null) {
                unanswered = true;
                settle(null);
                return withoutStore(asked);
            }
            for (int i = 0; i < asking.size(); i++) {
                asking.get(i).hear(answers.get(i));
            }
            return commit(asked);
        });
    }

    private Evaluation commit(Terms asked) {
        Evaluation evaluation = clerk.spend(sheet, caller, asked);
        settle(evaluation);
        return evaluation;
    }

    /** Settles each line once, so that no lease is left waiting for an answer. */
    private void settle(@Nullable Evaluation evaluation) {
        while (!lines.isEmpty()) {
            lines.remove(0).settle(evaluation, store, sentAt);
        }
    }

    private Evaluation withoutStore(Terms current) {
        String denied = store.options().onFailure() == RedisOptions.OnFailure.DENY ? firstLiveSharedPolicy() : null;
        Worksheet alone = new Worksheet();
        clerk.fill(alone, policies, caller, current, true);
        if (denied == null) {
            return clerk.spend(alone, caller, current);
        }
        Evaluation local = clerk.peek(alone, current);
        return local instanceof Evaluation.Limited ? local : new Evaluation.Unavailable(denied, local.wouldReject());
    }

    private @Nullable String firstLiveSharedPolicy() {
        for (int i = 0; i < sheet.size(); i++) {
            Rule rule = clerk.ruleOf(sheet.inPrecedence(i));
            if (rule.remote() != null && !sheet.inPrecedence(i).dryRun) {
                return rule.policy();
            }
        }
        return null;
    }

    /** The request's terms, with the answer that its gate has already given. */
    private record GateAsked(Terms terms, boolean open) implements Terms {

        @Override
        public double factorFor(String policy) {
            return terms.factorFor(policy);
        }

        @Override
        public boolean isSuspended(String policy) {
            return terms.isSuspended(policy);
        }

        @Override
        public boolean openGate(List<String> wouldReject) {
            return open;
        }
    }
}
