package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.remote.RemoteRule;
import io.github.headgate.core.internal.remote.RemoteSpend;
import io.github.headgate.core.internal.remote.StoreExtensions;
import io.github.headgate.core.internal.table.Gcra;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.RedisOptions;
import io.github.headgate.core.rate.RemoteStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Checks one request that has rules in the shared store: test the local copies, take the permits, ask the store, then
 * spend in the local rules.
 *
 * <p>A local copy never shows more spent than the store does, so a refusal by the copy needs no round trip.
 */
final class SharedRateCheck {

    private record SharedLine(RateCheck.Line line, RemoteSpend spend) {}

    private final RateChecker checker;
    private final RemoteStore store;
    private final List<? extends PolicyRules> policies;
    private final Caller caller;
    private final PermitStep permits;
    private final long startedAt;
    private final RateCheck check;
    private final List<SharedLine> unfinished = new ArrayList<>();
    private boolean storeFailed;

    SharedRateCheck(
            RateChecker checker,
            RemoteStore store,
            List<? extends PolicyRules> policies,
            Caller caller,
            PermitStep permits) {
        this.checker = checker;
        this.store = store;
        this.policies = policies;
        this.caller = caller;
        this.permits = permits;
        this.startedAt = checker.now();
        this.check = checker.prepare(policies, caller, false);
    }

    /** @param mayWait whether the request may wait for the answer to another one of the same key */
    CompletableFuture<RateCheck> run(boolean mayWait) {
        if (!store.isReachable()) {
            return CompletableFuture.completedFuture(withoutStore(permits));
        }
        for (RateCheck.Line line : check.lines) {
            boolean givesBack = line.rule.price() != null || (line.staged != null && line.staged.maxWaitNanos > 0);
            if (line.rule.remote() != null && givesBack) {
                line.spentInStore = List.of(); // Other instances give some back, so the copy may show too much.
            }
        }
        check.peek(checker.now());
        if (check.result() == RateCheck.Result.LIMITED) {
            checker.noteKeys(check, caller, startedAt);
            return CompletableFuture.completedFuture(check);
        }
        RateCheck.Line scarce = mayWait ? lineWithOneRequestLeft() : null;
        return scarce == null ? askStore() : askOneAtATime(scarce);
    }

    private RateCheck.@Nullable Line lineWithOneRequestLeft() {
        Gcra tightest = check.window();
        if (tightest == null || check.remaining() != 1) {
            return null;
        }
        for (RateCheck.Line line : check.lines) {
            if (line.rule.remote() != null
                    && line.amount > 0
                    && line.rule.policy().equals(tightest.quota().policy())
                    && line.rule.options().windows().contains(tightest.quota().window())) {
                return line;
            }
        }
        return null;
    }

    /** When a throttled key's wait ends, one request asks. The others wait for that answer, which usually refuses them. */
    private CompletableFuture<RateCheck> askOneAtATime(RateCheck.Line line) {
        ConcurrentMap<Long, CompletableFuture<Boolean>> asking =
                Objects.requireNonNull(line.rule.remote()).askingForLastRequest;
        CompletableFuture<Boolean> own = new CompletableFuture<>();
        CompletableFuture<Boolean> earlier = asking.putIfAbsent(line.key, own);
        if (earlier != null) {
            return earlier.thenCompose(answered -> answered
                    ? new SharedRateCheck(checker, store, policies, caller, permits).run(false)
                    : CompletableFuture.completedFuture(withoutStore(permits)));
        }
        return CompletableFuture.completedFuture(this)
                .thenCompose(SharedRateCheck::askStore)
                .whenComplete((done, fault) -> {
                    asking.remove(line.key);
                    own.complete(!storeFailed);
                });
    }

    private CompletableFuture<RateCheck> askStore() {
        // With no permit the store is still asked, because a request over both limits must get the 429.
        boolean permitted = permits.tryAcquirePermits(check.overDryLimits());
        try {
            for (RateCheck.Line line : check.lines) {
                RemoteRule remote = line.rule.remote();
                if (remote != null) {
                    remote.reportOutage(line.key, caller);
                    long cost = permitted && !check.overDryLimits().contains(line.rule.policy()) ? line.amount : 0;
                    unfinished.add(new SharedLine(
                            line,
                            new RemoteSpend(
                                    remote,
                                    line.key,
                                    caller,
                                    cost,
                                    line.factor,
                                    roomFor(line),
                                    line.dryRun,
                                    startedAt)));
                }
            }
            return sendClaims(overDry -> permitted);
        } catch (RuntimeException fault) {
            finish(false);
            throw fault;
        }
    }

    private static StoreExtensions.Room roomFor(RateCheck.Line line) {
        return new StoreExtensions.Room(
                line.need / line.scale, line.staged == null ? 0 : line.staged.maxWaitNanos, line.pricing);
    }

    private CompletableFuture<RateCheck> sendClaims(PermitStep alreadyAsked) {
        List<RemoteSpend> claiming = new ArrayList<>();
        List<RemoteStore.Claim> claims = new ArrayList<>();
        for (SharedLine shared : unfinished) {
            RemoteStore.Claim claim = shared.spend().claim();
            if (claim != null) {
                claiming.add(shared.spend());
                claims.add(claim);
            }
        }
        if (claims.isEmpty()) {
            return CompletableFuture.completedFuture(commit(alreadyAsked));
        }
        return send(claiming, claims).toCompletableFuture().handle((answers, failure) -> {
            if (failure != null) {
                storeFailed = true;
                finish(false);
                return withoutStore(alreadyAsked);
            }
            for (int i = 0; i < claiming.size(); i++) {
                claiming.get(i).onAnswer(answers.get(i));
            }
            return commit(alreadyAsked);
        });
    }

    private CompletionStage<List<RemoteStore.Answer>> send(List<RemoteSpend> claiming, List<RemoteStore.Claim> claims) {
        boolean needsOwnRoom = false;
        for (SharedLine shared : unfinished) {
            needsOwnRoom |=
                    shared.line().scale != 1 || !shared.line().pricing.isPlain() || shared.line().staged != null;
        }
        StoreExtensions extended = needsOwnRoom ? StoreExtensions.of(store) : null;
        return extended == null
                ? store.spend(claims)
                : extended.spend(
                        claims, claiming.stream().map(RemoteSpend::room).toList());
    }

    private RateCheck commit(PermitStep alreadyAsked) {
        for (SharedLine shared : unfinished) {
            shared.line().spentInStore = shared.spend().spentBefore();
        }
        checker.spend(check, caller, alreadyAsked);
        finish(check.result() == RateCheck.Result.PASSED);
        return check;
    }

    /** Finishes each line once, so that no lease is left waiting for an answer. */
    private void finish(boolean passed) {
        while (!unfinished.isEmpty()) {
            SharedLine shared = unfinished.remove(0);
            shared.spend()
                    .finish(passed
                            && !check.overDryLimits()
                                    .contains(shared.line().rule.policy()));
        }
    }

    private RateCheck withoutStore(PermitStep current) {
        String denying = store.options().onFailure() == RedisOptions.OnFailure.DENY ? firstLiveSharedPolicy() : null;
        RateCheck local = checker.prepare(policies, caller, true);
        if (denying == null) {
            return checker.spend(local, caller, current);
        }
        local.peek(checker.now());
        if (local.result() != RateCheck.Result.LIMITED) {
            local.denyForUnreachableStore(denying);
        }
        return local;
    }

    private @Nullable String firstLiveSharedPolicy() {
        for (RateCheck.Line line : check.lines) {
            if (line.rule.remote() != null && !line.dryRun) {
                return line.rule.policy();
            }
        }
        return null;
    }
}
