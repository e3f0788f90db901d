package io.github.headgate.core.internal.usage;

import java.util.concurrent.CompletableFuture;

/** Where the counts of quotas are kept. No method blocks. */
public interface UsageStore {
    /** Hears, on any thread, that a count has passed thresholds. It must be quick. */
    @FunctionalInterface
    interface ThresholdListener {
        /** The thresholds passed are those whose counts are above {@code from} and at most {@code to}. */
        void onPassed(QuotaTerms terms, Usage reached, long from, long to);
    }

    /** Spends nothing. The future never fails: without the shared store, it gives what this instance knows. */
    CompletableFuture<Usage> read(QuotaTerms terms);

    /** Adds to the count of an earlier answer's period, with no test. A negative amount is a refund. */
    void add(QuotaTerms terms, Period period, long amount);

    /** False while the store is away, if this instance has never heard how the count stands. */
    default boolean knows(QuotaTerms terms) {
        return true;
    }
}
