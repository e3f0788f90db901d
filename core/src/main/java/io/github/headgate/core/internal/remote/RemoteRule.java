package io.github.headgate.core.internal.remote;

import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.policy.Caller;
import io.github.headgate.core.policy.RateRule;
import io.github.headgate.core.policy.Ticker;
import io.github.headgate.core.rate.RemoteStore;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The side of a rule that lives in the shared store. Its local table, the mirror, copies what the store last said. */
public final class RemoteRule {

    final Leases leases;

    /** By key, the call that asks the store for the one request that seems left. It tells whether the store answered. */
    public final ConcurrentMap<Long, CompletableFuture<Boolean>> askingForLastRequest = new ConcurrentHashMap<>();

    public final OutageLedger ledger;

    final RemoteStore store;
    final RateRule options;
    private final KeyTable mirror;

    /** Null for an application's own store, which is told neither prices nor what an outage spent. */
    private final @Nullable StoreExtensions reports;

    private final Ticker ticker;
    private final String policy;
    private final String ruleName;

    public RemoteRule(
            RuleIdentity identity,
            RateRule options,
            KeyTable mirror,
            OutageLedger ledger,
            RemoteStore store,
            Ticker ticker) {
        this.store = store;
        this.options = options;
        this.mirror = mirror;
        this.ledger = ledger;
        this.reports = StoreExtensions.of(store);
        this.ticker = ticker;
        this.policy = identity.policy();
        this.ruleName = StoredKeys.nameOf(identity);
        this.leases = new Leases(options, store.leaseLife());
    }

    public String keyOf(Caller caller) {
        return StoredKeys.keyOf(ruleName, options.selectors(), caller);
    }

    /** Changes a stored key with no test, or only reads it, and mirrors the result. The stage never fails. */
    public CompletionStage<Void> adjust(long key, String storedAs, double amount, Pricing pricing) {
        long sentAt = ticker.read();
        RemoteStore.Claim claim = new RemoteStore.Claim(storedAs, options, amount, 0, false);
        return (reports == null ? store.adjust(List.of(claim)) : reports.adjust(claim, pricing))
                .thenAccept(answers -> learn(key, answers.get(0), amount, pricing, sentAt))
                .exceptionally(unreachable -> null);
    }

    void learn(long key, RemoteStore.Answer answer, double taken, Pricing pricing, long sentAt) {
        mirror.learn(key, answer.spent(), taken, reports == null ? Pricing.PLAIN.withBoostUnknown() : pricing, sentAt);
    }

    /** Tells the store what the key spent here without it, if anything. The ledger has no names, so this takes a request. */
    public void reportOutage(long key, Caller caller) {
        List<Double> spent = reports == null ? List.of() : ledger.unreported().take(key);
        if (reports != null && !spent.isEmpty()) {
            reports.report(keyOf(caller), options, spent).whenComplete((done, failure) -> {
                // After a timeout the store may have it, and sending it again and again would lock the client out.
                if (failure != null && !(failure.getCause() instanceof TimeoutException)) {
                    ledger.unreported().putBack(key, spent);
                }
            });
        }
    }

    /** Only the store knows under which quotas a key spent, and so how long it must now wait. Each key asks again. */
    public void onQuotaChange() {
        if (store.isReachable()) {
            mirror.unblock();
        }
    }

    /** Adds to each window with no test. An application's own store takes one amount for all, and gets the least. */
    public CompletionStage<?> putBack(String storedAs, List<Double> spent) {
        return reports != null
                ? reports.report(storedAs, options, spent)
                : store.adjust(List.of(new RemoteStore.Claim(storedAs, options, Collections.min(spent), 0, false)));
    }

    /** Refills a key in the store, and tells whether it was held. Headgate's own store first leaves its plain debt in the mirror. */
    public CompletionStage<Boolean> take(long key, String storedAs) {
        return reports == null
                ? store.forget(policy, storedAs)
                : adjust(key, storedAs, 0, Pricing.PLAIN.withBoostUnknown())
                        .thenCompose(read -> store.forget(policy, storedAs));
    }
}
