package io.github.headgate.core.internal.rate;

import io.github.headgate.core.internal.policy.RateRule;
import io.github.headgate.core.internal.shared.Operation;
import io.github.headgate.core.internal.shared.SharedStore;
import io.github.headgate.core.internal.table.KeyTable;
import io.github.headgate.core.internal.table.Pricing;
import io.github.headgate.core.policy.Ticker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The side of a rule that lives in the shared store. Its local table, the mirror, copies what the store last said. */
public final class SharedRule {

    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

    /** At most so many of a rule's refused keys are touched in a second. */
    private static final int TOUCH_SLOTS = 256;

    public final OutageLedger ledger;

    /** By key, the call that asks the store for the one request that seems left. It tells whether the store answered. */
    public final ConcurrentMap<Long, CompletableFuture<Boolean>> askingForLastRequest = new ConcurrentHashMap<>();

    final Leases leases;
    final SharedStore store;
    final RateRule options;
    final KeyTable mirror;
    final Ticker ticker;
    private final String policy;

    /** For the keys that share each slot, the second in which one of them was last touched. */
    private final AtomicIntegerArray touchedIn = new AtomicIntegerArray(TOUCH_SLOTS);

    SharedRule(
            String policy, RateRule options, KeyTable mirror, OutageLedger ledger, SharedStore store, Ticker ticker) {
        this.policy = policy;
        this.options = options;
        this.mirror = mirror;
        this.ledger = ledger;
        this.store = store;
        this.ticker = ticker;
        this.leases = new Leases(options, store.leaseLife());
    }

    /** An operation with no test. */
    private record Adjustment(Terms terms, Consumer<Answer> ifAnswered, Runnable ifNotApplied)
            implements Operation.OnBudget {
        @Override
        public void onAnswer(Answer answer) {
            ifAnswered.accept(answer);
        }

        @Override
        public void onFailure(boolean mayHaveApplied) {
            if (!mayHaveApplied) {
                ifNotApplied.run();
            }
        }
    }

    /** See {@link Operation.OnBudget.Terms#known}. It leaves out surcharges, which the store could not forgive. */
    List<Double> known(long key, Pricing pricing) {
        // What was admitted without the store is in the mirror too, and is reported by itself.
        if (!store.mayEvict() || ledger.unreported().holds(key)) {
            return nothingKnown();
        }
        List<Double> spent = mirror.spent(key, new Pricing(1, pricing.boost));
        return spent.size() == options.windows().size() ? spent : nothingKnown();
    }

    private List<Double> nothingKnown() {
        return Collections.nCopies(store.mayEvict() ? options.windows().size() : 0, 0.0);
    }

    /**
     * For a key that the mirror has refused. A store that evicts would otherwise take it for unused, and drop it first.
     * This also writes it back if it is gone, before another instance gives it a new burst.
     */
    public void touch(long key, Supplier<String> storedAs, Pricing pricing) {
        if (!store.mayEvict()) {
            return;
        }
        int slot = Math.floorMod(key, TOUCH_SLOTS);
        int second = (int) TimeUnit.NANOSECONDS.toSeconds(ticker.read());
        if (touchedIn.get(slot) != second && touchedIn.getAndSet(slot, second) != second) {
            store.post(mirrored(key, storedAs.get(), 0, pricing, () -> {}));
        }
    }

    private Adjustment mirrored(long key, String storedAs, double amount, Pricing pricing, Runnable ifNotApplied) {
        long askedAt = ticker.read();
        return new Adjustment(
                Operation.OnBudget.Terms.untested(storedAs, options, List.of(amount), pricing, known(key, pricing)),
                answer -> mirror.learn(key, answer.spent(), amount, pricing, askedAt),
                ifNotApplied);
    }

    private Adjustment toEachWindow(String storedAs, List<Double> spent, Runnable ifAnswered, Runnable ifNotApplied) {
        return new Adjustment(
                Operation.OnBudget.Terms.untested(
                        storedAs, options, spent, Pricing.PLAIN.withBoostUnknown(), nothingKnown()),
                answer -> ifAnswered.run(),
                ifNotApplied);
    }

    /**
     * Posts a charge, or with a negative amount a refund. One that the store did not get is posted again, until the
     * slowest window would have made up for it.
     */
    public void adjust(long key, String storedAs, double amount, Pricing pricing) {
        adjust(key, storedAs, amount, pricing, ticker.read());
    }

    private void adjust(long key, String storedAs, double amount, Pricing pricing, long since) {
        store.post(mirrored(key, storedAs, amount, pricing, () -> {
            if (refillsLaterThan(Math.abs(amount), ticker.read() - since)) {
                store.schedule(() -> adjust(key, storedAs, amount, pricing, since), RETRY_DELAY);
            }
        }));
    }

    private boolean refillsLaterThan(double amount, long nanos) {
        return options.windows().stream()
                .anyMatch(window ->
                        amount * (double) window.per().toNanos() / (double) window.requests() > (double) nanos);
    }

    /** Brings the mirror up to date, if the store answers. */
    CompletableFuture<?> read(long key, String storedAs, Pricing pricing) {
        return store.exchange(List.of(mirrored(key, storedAs, 0, pricing, () -> {})));
    }

    /** Posts what the key spent here without the store, if anything. The ledger has no names, so this takes a request. */
    public void reportOutage(long key, Supplier<String> storedAs) {
        List<Double> spent = ledger.unreported().take(key);
        if (!spent.isEmpty()) {
            // If the store may have it, sending it again and again would lock the client out.
            store.post(toEachWindow(
                    storedAs.get(), spent, () -> {}, () -> ledger.unreported().putBack(key, spent)));
        }
    }

    /** Only the store knows under which quotas a key spent, and so how long it must now wait. Each key asks again. */
    void onQuotaChange() {
        if (store.outage() == null) {
            mirror.unblock();
        }
    }

    /** Adds to each window with no test. The future fails if the store does not answer. */
    CompletableFuture<?> putBack(String storedAs, List<Double> spent) {
        CompletableFuture<Boolean> answered = new CompletableFuture<>();
        return store.exchange(List.of(toEachWindow(storedAs, spent, () -> answered.complete(true), () -> {})))
                .thenRun(() -> {
                    if (!answered.isDone()) {
                        throw new IllegalStateException("Redis did not answer");
                    }
                });
    }

    /** Refills a key in the store, and tells whether it was held. It first leaves the key's plain debt in the mirror. */
    CompletableFuture<Boolean> refill(long key, String storedAs) {
        return read(key, storedAs, Pricing.PLAIN.withBoostUnknown())
                .thenCompose(read -> store.forget(policy, storedAs));
    }
}
